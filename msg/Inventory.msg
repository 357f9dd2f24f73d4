# What stands in the open in the room where the robot last stopped. Mirrors Observation.

std_msgs/Header header
Item[] items
