"""What the formats share: files, rows, checks, and the list of formats."""
