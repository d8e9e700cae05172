"""What `recall` searches. Each module brings the index in step with one source, and is listed in `table.py`."""
