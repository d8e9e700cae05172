"""Plans and writes the files that assistants load."""
