"""`engineer-brain dashboard`: a local page over the operations, and the same page as one file."""
