"""What is wrong with the notes."""
