"""Reading and writing boxes, one module a format."""
