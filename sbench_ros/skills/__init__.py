"""What the robot can be told to do, and the executors that do it."""
