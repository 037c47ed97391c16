"""Gets a node's keys from their files into a board."""
