# Stands in for the upstream type. Changing a field changes the type hash.

geometry_msgs/TransformStamped[] transforms
