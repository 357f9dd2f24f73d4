# The arms of the table of evidence recall in docs/lives.md.
format: 1
arms:
  - history
  - {name: bm25, use: retrieval}
  - {name: dense, use: retrieval, options: {method: dense}}
  - {name: hybrid, use: retrieval, options: {method: hybrid}}
