"""The default method. `recipe` picks its numbers, `two_hop` adds a network's likely links, and `descent` trains."""
