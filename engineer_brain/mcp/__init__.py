"""The operations, offered to assistants over the Model Context Protocol."""
