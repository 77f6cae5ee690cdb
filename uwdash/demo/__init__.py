"""The renderer of simulated scenes."""
