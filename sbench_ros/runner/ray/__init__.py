"""Workers on a Ray cluster. Only `_cluster` imports Ray, and only the runner writes the folder."""
