# Privileged. The truth about one object that is in the house.

string name  # The episode author's.
string id    # The agent's.
string kind
string color
string room
geometry_msgs/Point position
string support  # A receptacle's name, "floor" or "gripper". Empty while nothing carries it.
bool hidden     # Inside a closed container.
bool at_rest
