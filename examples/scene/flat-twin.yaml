# An episode in a scene from a file. `sbench house show examples/scene/flat.xml` lists what it has.
format: 1
id: flat-twin
family: routine
twin: flat
house:
  molmospaces: flat.xml        # Or one of MolmoSpaces' own: {dataset: procthor-10k, split: val, index: 7}
  naming: 2
  labels: {bedroom 2: guest room}
  categories: categories.yaml
objects:
  potato: {scene: potato 1}    # The scene's own, under a name of ours.
  loaf: {scene: bread 1}
rules: {food: drawer}
context:
  - say: Put the food in the drawer.
  - {move: potato, to: drawer 2 in bedroom}
queries:
  - id: loaf
    variant: executed
    clear: [potato]
    present: loaf
    say: Put this away.
    expect: {placed: {loaf: drawer}, untouched: [scene potato 2]}
  - id: lemon
    variant: executed
    clear: [potato]
    add: {lemon: {asset: lemon.xml, at: countertop}}   # Or an id of MolmoSpaces', such as Apple_1.
    present: lemon
    say: Put this away.
    expect: {placed: {lemon: drawer}}
