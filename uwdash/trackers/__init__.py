"""One module a tracker. Each lists its trackers in `TRACKERS`."""
