# One file of an agent's saved memory.

string name  # A plain file name, without folders.
uint8[] data
