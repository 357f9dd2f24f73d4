"""The built-in arms, one in each file or folder. They are independent of each other."""
