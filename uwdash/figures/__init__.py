"""Plotly figures and the report, as pure functions."""
