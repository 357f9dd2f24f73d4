format: 1
id: rival
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
objects:
  banana: {at: dining table}
queries:
  - {id: banana, say: Fetch the banana., expect: {held: banana}}
