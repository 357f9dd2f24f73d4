# How one write changed the text that the memory shows to the planner.

uint32 epoch
uint32 stamp  # The k of [t=k].
string[] added
string[] removed
