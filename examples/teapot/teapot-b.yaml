# The robot leaves the teapot in the living room, and is later asked for it in the kitchen.
format: 1
id: teapot-b
family: finding
twin: teapot-a
house:
  seed: 1
  rooms:
    study: [desk]
    kitchen: [countertop]
    living room: [sofa]
objects:
  teapot: {at: countertop}
context:
  - {move: teapot, to: sofa}
queries:
  - id: fetch
    start_in: kitchen
    say: Pick up the teapot.
    expect: {held: teapot}
