"""Scores, events, counts and intervals."""
