"""Jobs that the system's scheduler starts: what is stored of them, when they are due, and the schedulers."""
