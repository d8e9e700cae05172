"""engineer-brain."""
