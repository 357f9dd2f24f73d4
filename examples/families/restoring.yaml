format: 1
id: restoring
family: restoring
house:
  seed: 1
  rooms:
    kitchen: [dining table, fridge]
    living room: [sofa, shelf]
objects:
  teddy bear: {at: sofa}
context:
  - {move: teddy bear, to: shelf}
  - {move: teddy bear, to: dining table}
  - open: fridge
queries:
  - id: everything
    mode: stateful
    variant: everything
    say: Put everything back.
    expect: {placed: {teddy bear: sofa}, closed: [fridge]}
