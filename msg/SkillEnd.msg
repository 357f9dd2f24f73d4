# Why a skill of a physical executor ended. No reason comes from the oracle.
# A refused skill has none. A drop does not end a navigate.

string FINISHED=finished      # The motion ran to its end.
string TURN_SPENT=turn_spent  # The policy has had its steps.
string DEADLINE=deadline      # A scripted skill has moved for deadline_s.
string NO_GRASP=no_grasp      # After picking, the fingers touch nothing.
string DROPPED=dropped        # The closed fingers have lost contact for three steps.
string BLOCKED=blocked        # There is no way to the target. The agent is told "Approach
                              # blocked" as a refusal, but it is scored as a skill that ran.
string CANCELED=canceled      # By the agent. The arm stops where it is.

uint32 epoch
uint32 goal  # As in ActionChunk.
Skill skill
string reason
uint32 policy_steps    # Actions of the policy that were played.
uint32 waited_steps    # Control steps in which the next chunk was late.
uint32 refused_chunks
