format: 1
id: twin-a
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
twin: twin-b
objects:
  pen: {at: dining table}
queries:
  - {id: pen, say: Fetch the pen., expect: {held: pen}}
