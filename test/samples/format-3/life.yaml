format: 1
id: tiny
family: life
house:
  rooms:
    hall: [shelf]
    study: [desk]
objects:
  red mug: {at: shelf, kind: mug, color: red}
  blue mug: {at: shelf, kind: mug, color: blue}
  kettle: {at: outside}
context:
- say: The red mug is mine.
  means:
    act: own
    what: [red mug]
    owner: child
  by: child
  day: 1
  time: 08:00
- say: The blue mug is mine.
  means:
    act: own
    what: [blue mug]
    owner: guest
  by: guest
- {someone_moves: kettle, to: desk, day: 2, time: '09:05'}
- {go: study}
- {someone_moves: kettle, to: outside}
queries:
- id: whose
  variant: which one
  say:
  - say: Bring me the child's mug.
    means:
      act: fetch
      what: [mug]
      owner: child
  evidence:
    channel: [heard]
    steps: [0]
    rivals: [1]
  expect: {held: red mug}
  family: finding
  ability: whose
  day: 3
