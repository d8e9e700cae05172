"""Records, settings, time windows, errors, safe file writes and text escaping."""
