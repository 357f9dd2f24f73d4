"""Reports: tables of results, and a page for each query."""
