format: 1
id: label
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml, labels: {dining room: parlour}}
queries:
  - {id: egg, start_in: parlour, say: Fetch the egg., expect: {held: scene egg 1}}
