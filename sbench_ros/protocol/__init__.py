"""The episode's loop and the skill budget, without ROS."""
