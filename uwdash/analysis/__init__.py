"""What the pages and the report show, worked out from a workspace. Nothing here draws."""
