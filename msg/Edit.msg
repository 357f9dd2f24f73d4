# Internal. One instant change to the world.

string op  # drive, face, hold, slip, put, remove, open or close.
string item
string receptacle
geometry_msgs/Pose pose
