format: 1
id: room
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
queries:
  - {id: egg, start_in: bedroom, say: Fetch the egg., expect: {held: scene egg 1}}
