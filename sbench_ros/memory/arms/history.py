"""The `history` arm: all that the robot perceived, or the latest that fits. It has no writer."""

from collections.abc import Sequence

from sbench_ros.core.model import Part
from sbench_ros.core.tokens import count_tokens
from sbench_ros.memory.arm import Cue
from sbench_ros.memory.record_arm import FrameOptions, RecordArm


class History(RecordArm):
    Options = FrameOptions

    def recall(self, cue: Cue) -> Sequence[Part]:
        shown, tokens = [], 0.0
        for step in reversed(self.record.steps):
            shown.append(self.record.parts(step))
            if cue.budget is not None and (tokens := tokens + count_tokens(shown[-1])) > cue.budget:
                break  # The harness cuts this last step down to what fits.
        return [part for parts in reversed(shown) for part in parts]
