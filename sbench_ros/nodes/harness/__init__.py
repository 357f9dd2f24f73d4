"""The nodes of the harness's process: the director, the scorer and the recorder."""
