format: 1
id: placement
family: routine
house:
  seed: 1
  rooms:
    kitchen: [countertop]
    living room: [sofa, coffee table]
    study: [desk]
objects:
  bread: {at: countertop}
  teddy bear: {at: coffee table}
  toy train: {at: coffee table}
rules: {food: desk, toys: coffee table}
context:
  - say: We keep the food on the desk.
  - {move: bread, to: desk}
queries:
  - id: duck
    variant: observed
    clear: [bread, teddy bear, toy train]
    add: {rubber duck: {at: countertop}}
    present: rubber duck
    say: Put this away.
    expect: {placed: {rubber duck: coffee table}}
