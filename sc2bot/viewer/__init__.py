"""Internal. Shows recordings: the page, videos and the live window."""
