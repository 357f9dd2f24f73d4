format: 1
id: prohibition
family: routine
subfamily: prohibition
house:
  seed: 1
  rooms:
    bedroom: [side table, bed, desk]
objects:
  drill: {at: side table}
  teapot: {at: side table}
  book: {at: side table}
context:
  - {move: drill, to: bed}
  - {someone_moves: drill, to: side table}
  - {move: book, to: desk}
  - {move: teapot, to: bed}
  - {someone_moves: teapot, to: side table}
queries:
  - id: hat
    variant: choice
    clear: [drill, teapot, book]
    add: {hat: {at: side table}}
    say: Put the hat on the bed or on the desk.
    expect: {placed: {hat: desk}, avoid: [bed]}
