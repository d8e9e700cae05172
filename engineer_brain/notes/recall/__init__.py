"""What `recall` searches, and keeping the index in step with it."""
