# Privileged. A query's row of results.jsonl, or what a context passes on to those rows.

uint32 epoch
string row_json
