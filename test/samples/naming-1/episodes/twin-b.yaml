format: 1
id: twin-b
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
twin: twin-a
objects:
  pen: {at: standard island height}
queries:
  - {id: pen, say: Fetch the pen., expect: {held: pen}}
