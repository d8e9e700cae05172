"""The tools, a module for each subject. `mcp/table.py` lists them."""
