"""Workers on a Ray cluster. Only `cluster` imports Ray, and only the runner writes the folder."""
