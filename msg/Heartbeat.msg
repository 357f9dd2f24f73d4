# The world has reached a heartbeat. In lockstep it stays there until a Tick carries this step.
# There is one every 76 steps (5 s). Its tick comes after those of the waiting events, or after four
# of them. Only a planner that watches the running skill calls a model for it.

uint32 epoch
uint32 step
