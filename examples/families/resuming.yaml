format: 1
id: resuming
family: resuming
house:
  seed: 1
  rooms:
    hall: [side table]
    kitchen: [countertop]
    bedroom: [bed, desk]
objects:
  hat: {at: countertop}
  book: {at: countertop}
  mug: {at: desk}
context:
  - say: Put the hat on the bed and the book on the desk.
  - {move: hat, to: bed}
  - {move: book, to: desk, outcome: dropped}
  - say: Stop for a moment. Put the mug on the bed.
  - {move: mug, to: bed}
queries:
  - id: finish
    variant: one left
    start_in: hall
    say: Finish what you were doing.
    expect: {placed: {book: desk}, untouched: [hat]}
