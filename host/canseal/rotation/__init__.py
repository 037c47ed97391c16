"""The manager, which replaces the keys of groups over the bus."""
