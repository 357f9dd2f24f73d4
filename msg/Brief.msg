# Privileged. What the unit is and what is expected of it, so that its bag can be scored alone.

uint32 epoch
string unit_json  # With format 2. A bag whose unit has format 1 holds no MemoryRead.
