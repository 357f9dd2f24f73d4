"""What all nodes share: the base node, the interface table and message conversion."""
