format: 1
id: renumbered
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
objects:
  kettle: {scene: kettle 1}
queries:
  - {id: kettle, say: Fetch the kettle., expect: {held: kettle}}
