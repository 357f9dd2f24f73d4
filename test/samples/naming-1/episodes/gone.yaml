format: 1
id: gone
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
objects:
  cup: {scene: obja mug 1}
context:
  - {move: cup, to: standard island height}
  - {move: scene boiler 1, to: object 2 in dining room}
queries:
  - {id: cup, start_in: dining room, say: Fetch the mug., expect: {held: cup}}
