"""Routes between rooms, and driving the base along them."""
