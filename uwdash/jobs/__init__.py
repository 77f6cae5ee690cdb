"""Turns requests into stages, and runs them in workers."""
