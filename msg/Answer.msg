# The agent has finished with a Prompt, and its memory is written.

string REMEMBERED=remembered    # The prompt was context.
string DONE=done                # The agent holds the request fulfilled.
string ABORT=abort              # The agent gives up.
string STOPPED=stopped          # The executor takes no more goals.
string PROTOCOL=protocol        # Two invalid replies in a row.
string OVERFLOW=overflow        # The memory did not fit the model's window; the query fails.
string ERROR=error              # The agent could not go on; the unit is not scored.
string UNREACHABLE=unreachable  # An error: the model server does not answer.
string MISCONFIGURED=misconfigured  # An error that every unit would meet, such as a wrong key.

uint32 epoch
string outcome
string message
bool is_looping  # With PROTOCOL: the replies were valid, but repeated one call too often.
