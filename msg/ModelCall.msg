# One request to the agent's model, and the reply.

uint32 epoch
string role          # planner, writer or judge.
string request_json  # Images stand in it as the SHA-256 of their bytes.
string reply_json
sensor_msgs/CompressedImage[] frames  # Those of its images that no earlier call of the unit had.
string[] repairs     # What was mended to recover the tool call.
string problem       # Why the reply was invalid, if it was.
uint32 prompt_tokens
uint32 completion_tokens
float64 seconds
bool cached
