# Position commands for the robot. A chunk replaces whatever was to be played from its start on.
# The bridge keeps commands within the joints' limits, and the servos' targets glide to each over
# its period. The base moves at most 1.5 m/s, with a limited force, and cannot leave the house.

uint32 epoch
string sender   # executor or navigator.
uint32 number   # Counts the sender's chunks in this unit, from 1.
uint32 goal     # Counts the sender's goals in this unit, from 1.

uint32 start_step
uint64 offset_ns  # How much of the first action has passed by then.
uint64 period_ns  # How long each action lasts.
bool is_last      # No chunk is meant to follow it without a break.

uint8 BASE=3         # x, y and yaw of the base, in the map frame.
uint8 ARM=8          # fr3_joint1 to fr3_joint7, and the gripper from 0 (open) to 1 (closed).
uint8 WHOLE_BODY=11  # The arm's, and then the base's.

uint8 n_dof
uint16 horizon  # With no actions, the robot holds its last command.
float64[] flat  # horizon rows of n_dof.
