# What the director tells the agent. Each prompt gets one Answer before the next is sent.

uint32 epoch
uint32 observation  # Wait for the observation with this index before using the prompt.

bool is_request   # True: carry out the text. False: a piece of context, only to be remembered.
string text       # What was said, if anything.
string indicated  # The id of the object that the user points at, if any.
Skill skill       # In the context: what the robot was just commanded to do, if anything.
uint32 budget     # With a request: the skills that the whole query allows.
string speaker    # Who said the text, by role, such as child. Empty for the user.
string time       # Such as "Tuesday (day 2), 08:15". Empty if the episode has no times.
