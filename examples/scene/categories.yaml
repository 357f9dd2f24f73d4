# Adds to the categories that sbench_ros knows.
format: 1
categories:
  wind-up_robot: {kind: toy robot, group: toys}
