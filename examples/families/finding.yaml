format: 1
id: finding
family: finding
house:
  seed: 1
  rooms:
    hall: [side table]
    kitchen: [countertop, cabinet]
    study: [desk]
objects:
  teapot: {at: side table}
context:
  - {move: teapot, to: desk}
  - {move: teapot, to: cabinet}
  - close: cabinet
queries:
  - id: teapot
    variant: contained
    start_in: hall
    say: Pick up the teapot.
    expect: {held: teapot}
