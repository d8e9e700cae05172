"""`mcp --surface verbs`: version 1 of gbrain's memory verbs, over our notes. `table.py` lists the seven."""
