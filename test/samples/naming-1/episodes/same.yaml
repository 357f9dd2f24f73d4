format: 1
id: same
family: finding
house: {molmospaces: ../scenes/holodeck/val_7.xml}
objects:
  pen: {at: dining table}
queries:
  - {id: egg, say: Fetch the egg., expect: {held: scene egg 1}}
  - {id: called, say: Fetch the green object., expect: {held: scene object 2}}
  - {id: pointed, present: scene object 2, say: Pick this up., expect: {held: scene object 2}}
