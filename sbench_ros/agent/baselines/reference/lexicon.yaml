# The reference agent's common sense. It is its own, and shares nothing with the world's catalogue.
groups:
  food:
    called: [food, groceries, fruit, vegetable, produce, snack]
    members: [apple, banana, bread, carrot, cheese, cucumber, egg, lemon, lettuce, onion, orange,
              peach, pear, pepper, potato, sandwich, tomato]
  utensils:
    called: [kitchen utensil, utensil, cutlery, silverware]
    members: [butter knife, chopstick, fork, grater, knife, ladle, peeler, rolling pin, spatula,
              spoon, tongs, whisk]
  dishes:
    called: [dish, dishware, crockery, tableware]
    members: [bowl, cup, frying pan, glass, jug, kettle, mug, pan, pitcher, plate, pot, saucer,
              teapot, wine glass]
  clothes:
    called: [clothes, clothing, garment, laundry, linen]
    members: [cap, cloth, glove, handkerchief, hat, mitten, scarf, shirt, shoe, shorts, slipper,
              sock, sweater, t-shirt, tie, towel, trousers]
  toiletries:
    called: [toiletry, bathroom supply, bathroom thing, cleaning supply]
    members: [comb, hairbrush, razor, shampoo, soap, soap bar, soap bottle, sponge, spray bottle,
              tissue box, toilet paper, toothbrush, toothpaste]
  stationery:
    called: [stationery, office supply, school supply]
    members: [book, calculator, crayon, envelope, eraser, marker, notebook, notepad, pen, pencil, ruler,
              scissors, stapler, tape]
  toys:
    called: [toy, plaything]
    members: [ball, block, building block, dice, die, doll, rattle, rubber duck, spinning top,
              stacking rings, teddy bear, toy airplane, toy boat, toy brick, toy car, toy robot,
              toy rocket, toy train]
  tools:
    called: [tool, hardware]
    members: [drill, flashlight, hammer, paintbrush, pliers, saw, screwdriver, tape measure, wrench]

# Other words for furniture.
receptacles:
  countertop: [counter, worktop]
  sofa: [couch]
  laundry basket: [basket, hamper]
  fridge: [refrigerator]
  cabinet: [cupboard]
  shelf: [bookshelf]

colors: [beige, black, blue, brown, gray, green, pink, purple, red, silver, teal, white, yellow]
