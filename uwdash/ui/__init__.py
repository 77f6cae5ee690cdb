"""The player, links and shared widgets."""
