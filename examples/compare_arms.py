"""Compare an arm of your own with `history`, and plot it: python compare_arms.py [SUITE]"""

import sys

import sbench_ros
from sbench_ros.memory import RecordArm


class Recent(RecordArm):
    """Shows the planner only the last 8 steps."""

    def recall(self, cue):
        return [line for step in self.record.steps[-8:] for line in step.lines]


# The agent's process imports this file for the class, and must not start a run itself.
if __name__ == "__main__":
    results = sbench_ros.run(sys.argv[1:] or "smoke", arms=[Recent, "history"])
    success = results.rows.pivot_table("success", index="family", columns="arm")
    print(success)
    axes = success.plot.bar(rot=0, ylim=(0, 1.05), xlabel="", ylabel="Share of queries solved")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    axes.figure.savefig("success.png")
