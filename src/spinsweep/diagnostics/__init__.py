"""Whether a device is right, how fast it is, and how a study could be faster."""
