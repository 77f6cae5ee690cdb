"""REST API, media routes and access."""
