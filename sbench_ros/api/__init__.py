"""The Python interface, whose public names are in `sbench_ros`.

The agent's process imports a script that defines an arm. So `running` and `loading`, which such a
script names at its top, import pandas and the code that holds the truth only when they are called.
"""
