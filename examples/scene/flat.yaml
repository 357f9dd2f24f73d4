# An episode in a scene from a file. `sbench house show examples/scene/flat.xml` lists what it has.
format: 1
id: flat
family: routine
twin: flat-twin
house:
  molmospaces: flat.xml        # Or one of MolmoSpaces' own: {dataset: procthor-10k, split: val, index: 7}
  naming: 2
  labels: {bedroom 2: guest room}
  categories: categories.yaml
objects:
  potato: {scene: potato 1}    # The scene's own, under a name of ours.
  loaf: {scene: bread 1}
rules: {food: side table in guest room}
context:
  - say: Put the food on the side table in the guest room.
  - {move: potato, to: side table 2 in guest room}
queries:
  - id: loaf
    variant: executed
    clear: [potato]
    present: loaf
    say: Put this away.
    expect: {placed: {loaf: side table in guest room}, untouched: [scene potato 2]}
  - id: lemon
    variant: executed
    clear: [potato]
    add: {lemon: {asset: lemon.xml, at: countertop}}   # Or an id of MolmoSpaces', such as Apple_1.
    present: lemon
    say: Put this away.
    expect: {placed: {lemon: side table in guest room}}
