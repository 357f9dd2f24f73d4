format: 1
id: procedure
family: routine
subfamily: procedure
house:
  seed: 1
  rooms:
    kitchen: [countertop, dining table]
objects:
  plate: {at: countertop}
  bowl: {at: countertop}
  bread: {at: countertop}
  banana: {at: countertop}
context:
  - say: Time to set things out.
  - {move: plate, to: dining table}
  - {move: bread, to: dining table}
  - say: Time to set things out.
  - {move: bowl, to: dining table}
  - {move: banana, to: dining table}
queries:
  - id: usual
    mode: stateful
    variant: whole
    clear: [plate, bowl, bread, banana]
    add: {apple: {at: countertop}, mug: {at: countertop}}
    say: Do it as usual.
    expect: {placed: {mug: dining table, apple: dining table}, order: [mug, apple]}
