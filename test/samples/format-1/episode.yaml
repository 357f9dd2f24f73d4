format: 1
id: sample
family: routine
house:
  rooms:
    kitchen: [side table, box]
objects:
  apple: {at: side table}
context:
  - say: Put the food in the box.
queries:
  - id: egg
    add: {egg: {at: side table}}
    present: egg
    say: Put this away.
    expect: {placed: {egg: box}}
