# One tick of the reasoner. A tick makes at most one tool call.
#
# A suppressed tick has one of these reasons:
#   no_request, idle: there is nothing to decide.
#   skill_running: decisions wait until the skill has ended.
#   looks_finished, stalled, out_of_patience: the planner cancels the skill.
#   coalesced: the next heartbeat, or a new skill, came before this heartbeat's turn.
#   preempted, retry_cap: the model's call was discarded.
#   error: the request is ending in error.

uint32 epoch
uint32 step     # Of the heartbeat, or else of the latest observation.
string trigger  # request, skill_ended, tool_result, invalid_reply, event or heartbeat.
string outcome  # called, invalid or suppressed.
string reason   # Why it was invalid or suppressed.
string tool
string arguments_json
