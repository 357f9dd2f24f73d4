# One thing that the robot can be told to do.

string name         # navigate, pick, place, pick_and_place, open, close or wait.
string target       # A room's label; or an id or kind from the current room's inventory.
string destination  # The receptacle of pick_and_place.
