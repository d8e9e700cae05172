"""`schedule`: has the system's scheduler run verbs."""
