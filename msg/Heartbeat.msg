# The world has stopped at a heartbeat, and stays stopped until a Tick carries this step.

uint32 epoch
uint32 step
