"""Internal. The seam below the environments, and its two implementations."""
