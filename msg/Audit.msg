# Privileged. What the scorer found on the live graph during the unit.

uint32 epoch
string[] breaches  # Each names a node, and the /oracle/ topic or service that it reads.
