"""The widgets behind the pages."""
