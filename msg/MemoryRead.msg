# What the planner was shown of its memory: at a request's first decision, by a lookup, or
# at a later decision for which an arm's `recall` gave something else.
# The scorer decides the cause of a failure from it.

uint32 epoch
uint32 observation  # That of the request's Prompt.
string[] lines      # Only those that state something. A picture stands as its caption.
bool is_lookup      # It is the result of one of the arm's tools.
bool has_acted      # A skill had already been run for this request.
bool has_pictures
bool has_more       # Some of the memory is behind a tool, and has not been searched.
bool has_graph      # A tool on offer tells where things have been seen.
uint32[] stamps     # Of the experiences that were shown, where the arm gives them.
