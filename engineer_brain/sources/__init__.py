"""Where activity comes from. Sources do the input and output, and return records."""
