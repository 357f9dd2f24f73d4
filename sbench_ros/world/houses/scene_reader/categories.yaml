# How the categories of MolmoSpaces' scenes become kinds. An episode's `house.categories` names a file
# of this form, whose entries add to these or replace them.
format: 1

# Names ignore case, spaces and underscores. `kind` defaults to the name in words.
#   relation: on or in makes it furniture, even where the scene lets it move
#   group:    the household group of an object, which may then be of any size
#   ignore:   true keeps it out of inventories
# A category that is not listed is an object if it is loose and small, and else a receptacle if it
# has a site. A name may also be the 32 digits in the names of an asset's bodies.
categories:
  ArmChair: {kind: armchair, relation: "on"}
  Bathtub: {relation: in}
  Bed: {relation: "on"}
  Cabinet: {relation: in}
  Cart: {relation: "on"}
  Chair: {relation: "on"}
  ChestOfDrawers: {kind: dresser, relation: "on"}
  ClothesDryer: {relation: in}
  CoffeeTable: {relation: "on"}
  CounterTop: {kind: countertop, relation: "on"}
  Desk: {relation: "on"}
  DiningTable: {relation: "on"}
  DogBed: {relation: "on"}
  Dishwasher: {relation: in}
  Drawer: {relation: in}
  Dresser: {relation: "on"}
  Footstool: {relation: "on"}
  Fridge: {relation: in}
  GarbageCan: {relation: in}
  LaundryHamper: {kind: laundry basket, relation: in}
  Microwave: {relation: in}
  Ottoman: {relation: "on"}
  Oven: {relation: in}
  Refrigerator: {kind: fridge, relation: in}
  Safe: {relation: in}
  ShelvingUnit: {kind: shelf, relation: "on"}
  Shelf: {relation: "on"}
  SideTable: {relation: "on"}
  Sink: {relation: in}
  SinkBasin: {kind: sink, relation: in}
  Sofa: {relation: "on"}
  Stool: {relation: "on"}
  Table: {relation: "on"}
  Toilet: {relation: "on"}
  TVStand: {kind: tv stand, relation: "on"}
  WashingMachine: {relation: in}
  # Parts of iTHOR's buildings. A cabinet's door is a body of its own, so these are what is left.
  StandardCounter: {kind: countertop, relation: "on"}
  StandardIsland: {kind: countertop, relation: "on"}
  StandardUpperCabinet: {kind: shelf, relation: "on"}
  UpperCabinets: {kind: shelf, relation: "on"}

  Apple: {group: food}
  Bread: {group: food}
  Egg: {group: food}
  IrishPotato: {kind: potato, group: food}
  Lettuce: {group: food}
  Potato: {group: food}
  Tomato: {group: food}
  ButterKnife: {group: kitchen utensils}
  Fork: {group: kitchen utensils}
  Knife: {group: kitchen utensils}
  Ladle: {group: kitchen utensils}
  Spatula: {group: kitchen utensils}
  Spoon: {group: kitchen utensils}
  Bowl: {group: dishes}
  Cup: {group: dishes}
  Kettle: {group: dishes}
  Mug: {group: dishes}
  Pan: {group: dishes}
  Plate: {group: dishes}
  Pot: {group: dishes}
  Boots: {group: clothes}
  Cloth: {group: clothes}
  Fabric: {kind: cloth, group: clothes}
  HandTowel: {group: clothes}
  Towel: {group: clothes}
  Atomizer: {kind: spray bottle, group: toiletries}
  DishSponge: {kind: sponge, group: toiletries}
  PaperTowelRoll: {group: toiletries}
  ScrubBrush: {group: toiletries}
  SoapBar: {group: toiletries}
  SoapBottle: {group: toiletries}
  SoapDispenser: {kind: soap bottle, group: toiletries}
  SprayBottle: {group: toiletries}
  TissueBox: {group: toiletries}
  ToiletPaper: {group: toiletries}
  Book: {group: stationery}
  Newspaper: {group: stationery}
  Pen: {group: stationery}
  Pencil: {group: stationery}
  BaseballBat: {group: toys}
  BasketBall: {kind: basketball, group: toys}
  TeddyBear: {group: toys}
  TennisRacket: {group: toys}
  Plunger: {group: tools}
  WateringCan: {group: tools}

  AlarmClock: {}
  AluminumFoil: {}
  Bottle: {}
  Box: {}
  Candle: {}
  CD: {kind: cd}
  CellPhone: {}
  CellularTelephone: {kind: cell phone}
  CreditCard: {}
  DeskLamp: {}
  Dumbbell: {}
  GarbageBag: {}
  HousePlant: {}
  KeyChain: {}
  Laptop: {}
  PepperShaker: {}
  Pillow: {}
  RemoteControl: {}
  RoomDecor: {kind: ornament}
  SaltShaker: {}
  Statue: {}
  TableLamp: {kind: desk lamp}
  TableTopDecor: {kind: ornament}
  Vase: {}
  Watch: {}
  WineBottle: {}

  Blinds: {ignore: true}
  Ceiling: {ignore: true}
  CoffeeMachine: {ignore: true}
  CoffeeMaker: {kind: coffee machine, ignore: true}
  Desktop: {ignore: true}
  Door: {ignore: true}
  Doorframe: {ignore: true}
  Doorway: {ignore: true}
  Faucet: {ignore: true}
  Floor: {ignore: true}
  FloorLamp: {ignore: true}
  HandTowelHolder: {ignore: true}
  LightSwitch: {ignore: true}
  Painting: {ignore: true}
  Room: {ignore: true}
  ShowerCurtain: {ignore: true}
  ShowerDoor: {ignore: true}
  StoveKnob: {ignore: true}
  ShowerHead: {ignore: true}
  Television: {ignore: true}
  Toaster: {ignore: true}
  ToiletPaperHanger: {ignore: true}
  TowelHolder: {ignore: true}
  VacuumCleaner: {ignore: true}
  Wall: {ignore: true}
  Window: {ignore: true}

# A room gets the label whose kinds of fixed furniture in it weigh most, or else `hallway`.
rooms:
  bathroom: {toilet: 6, bathtub: 6, shower head: 6, sink: 2, towel holder: 2, laundry basket: 1}
  bedroom: {bed: 6, dresser: 2, laundry basket: 1}
  kitchen: {fridge: 5, countertop: 3, microwave: 2, toaster: 2, coffee machine: 2, sink: 1}
  living room: {sofa: 4, tv stand: 2, coffee table: 2, television: 1, armchair: 1}
  laundry room: {washing machine: 3, clothes dryer: 3}
  dining room: {dining table: 2}
  study: {desk: 2, desktop: 1}
