"""From the caller's arrays and frames to the encoded arrays that algorithms read."""
