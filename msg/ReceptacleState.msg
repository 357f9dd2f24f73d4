# Privileged. The truth about one receptacle.

string name
string id
string kind
string color
string room
geometry_msgs/Point position
string relation  # Whether things go "on" or "in" it.
string door      # "open", "closed", or empty when it has no door or drawer.
