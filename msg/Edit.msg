# Internal. One instant change to the world.

string op  # drive, hold, slip, add, put, remove, open or close.
string item
string receptacle
string kind              # add: what the new item is.
string color
geometry_msgs/Pose pose  # drive: where the base goes.
