"""The DuckDB catalog and the hashed artifacts."""
