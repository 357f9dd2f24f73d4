"""Access to language models: HTTP clients, the reply cache, and the parsing of tool calls."""
