format: 1
id: first-fit
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
objects:
  pen: {at: side table}
queries:
  - {id: pen, say: Fetch the pen., expect: {held: pen}}
