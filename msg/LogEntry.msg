# Privileged. The harness's true account, published once with every Observation.

uint32 epoch
uint32 observation
string[] events     # What the robot did and how it ended.
string[] sightings  # Where everything that it had in view was.
