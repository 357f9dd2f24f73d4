format: 1
id: unknown
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
objects:
  fruit: {scene: object 1}
  lighter: {scene: object 2}
queries:
  - {id: fruit, say: Fetch the banana., expect: {held: fruit}}
  - {id: lighter, say: Fetch my lighter., expect: {held: lighter}}
