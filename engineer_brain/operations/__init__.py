"""The verbs: one typed function each, shared by every surface."""
