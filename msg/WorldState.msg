# Privileged. The predicates that the scorer reads, all from physics.

uint32 epoch
uint32 step
string room
geometry_msgs/Pose pose
ObjectState[] objects
ReceptacleState[] receptacles
