# All that the robot perceives at one moment. Decisions read this message and not the standard
# topics that mirror it, because DDS keeps no order across topics.

std_msgs/Header header
uint32 epoch  # The unit of work. Drop messages of any other epoch.
uint32 step   # Control steps since the unit began.
uint32 index  # Counts this unit's observations from 1.

bool passing  # True on the way, false where the robot stops.
string room
# At a stop: the whole room. On the way: what is in the exo frame with perception=detector,
# if it covers at least 4 pixels, and nothing with perception=camera. Sorted by id.
Item[] inventory

geometry_msgs/Pose pose  # Of the base, in the map frame.
bool holding             # Whether the fingers are closed on something.
sensor_msgs/CompressedImage[] frames  # JPEG. header.frame_id names the camera.
