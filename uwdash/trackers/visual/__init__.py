"""What the trackers that follow the image share."""
