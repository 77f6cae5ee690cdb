"""The largest input that uwdash accepts. docs/limits.md lists the same values."""

UPLOAD_BYTES = 200 * 2**30
ANNOTATION_FILE_BYTES = 4 * 2**30
UNPACKED_BYTES = 8 * 2**30
BOXES_IN_FILE = 50_000_000
BOXES_IN_FRAME = 10_000
LAST_FRAME = 100_000_000
RUNS_IN_GRID = 5_000
QUEUED_JOBS = 1_000
