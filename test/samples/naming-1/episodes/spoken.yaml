format: 1
id: spoken
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
queries:
  - {id: egg, say: Fetch the egg from the dining room., expect: {held: scene egg 1}}
