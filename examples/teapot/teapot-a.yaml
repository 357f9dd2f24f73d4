# The robot leaves the teapot in the study, and is later asked for it in the kitchen.
format: 1
id: teapot-a
family: finding
twin: teapot-b
house:
  seed: 1
  rooms:
    study: [desk]
    kitchen: [countertop]
    living room: [sofa]
objects:
  teapot: {at: countertop}
context:
  - {move: teapot, to: desk}
queries:
  - id: fetch
    start_in: kitchen
    say: Pick up the teapot.
    expect: {held: teapot}
