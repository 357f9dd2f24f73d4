# Something that the reasoner should attend to. Any node may publish one on /agent/event.
#
# A tick takes all waiting events, top tier first. An event that outranks the tick in flight has
# that tick's call discarded, and its events wait again. Events that arrive during a tick share the
# next. After four ticks in such a chain, all but SAFETY wait for the next heartbeat, unless none
# can come: in lockstep, with no skill running. In real time, ticks begin at least 100 ms apart,
# except for SAFETY.
#
# Equal events count once. A tier holds 32 outside events; beyond that, its last place has the
# latest and a count. An event between requests waits for the query's next one. An event during a
# context is only recorded.

string SAFETY=safety  # Tier A. It cancels the running skill.
string SKILL=skill    # Tier B.
string CRITIC=critic  # Tier C. Any other source is tier D.

string source
string text  # Shown to the planner once, and cut at 500 characters.
