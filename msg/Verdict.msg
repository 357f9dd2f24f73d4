# Privileged. A query's row of results.jsonl.

uint32 epoch
string row_json
