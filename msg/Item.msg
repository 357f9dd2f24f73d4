# One object or receptacle that the robot perceives.

string id     # Opaque. Depends only on the house's seed and the thing's name.
string kind
string color
bool is_receptacle
geometry_msgs/Point position  # In the map frame, for spatial memories.

# The rest is filled only with perception=detector.
string relation      # Objects: "on", "in" or "held".
string support       # Objects: the id of the receptacle. Empty on the floor and in the gripper.
string support_kind  # Objects: the kind of that receptacle, or "floor".
string door          # Receptacles with a door or drawer: "open" or "closed".
