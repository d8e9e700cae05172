"""Each module brings the index in step with one source. `operations/notes/recall_sources.py` lists them."""
