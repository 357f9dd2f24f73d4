"""Fills a real run folder without a graph, with copies of stored units."""

import json
import shutil

from sbench_ros.runner.planning import make_plan
from sbench_ros.runner.sweep import Sweep
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.run_folder import open_folder
from sbench_ros.storage.unit_folder import UnitFolder
from support.episodes import query, small, write
from support.replaying import RUN, UNIT


class CopyingGraph:
    """`ran` has each unit's name, and `memories` what each query was given. `failing` are query ids."""

    def __init__(self, failing=(), before=lambda unit, context: None):
        self.ran, self.memories = [], []
        self._failing, self._before = failing, before

    def run(self, unit, folder, context):
        self._before(unit, context)
        self.ran.append(unit.query.id if unit.query else "context")
        source = RUN / UNIT if unit.query else RUN / "episodes/sample/notes/0/context"
        shutil.copytree(source, folder, dirs_exist_ok=True)
        if unit.query:
            self.memories.append(UnitFolder(context).read_memory())
            row = json.loads((folder / "verdict.json").read_text())
            row |= {"episode": unit.meta.episode, "arm": unit.arm, "query": unit.query.id}
            row |= {"success": unit.query.id not in self._failing, "scoring": SCORING}
            (folder / "verdict.json").write_text(json.dumps(row))


def plan_in(folder, out="out", config=None, **flags):
    """Of one episode with the queries `first` and `second`. `out=None` takes the default folder."""
    if not (suite := folder / "suite").exists():
        write(suite, small(queries=[query(id="first"), query(id="second")]))
    flags = {"episodes": [str(suite)], "arms": "notes"} | flags
    return make_plan(config, out and folder / out, **flags)


def fill(plan, graph=None):
    """Returns the graph, with the run's `rows` and `notices`."""
    graph = graph or CopyingGraph()
    with open_folder(plan, "sbench run") as folder:
        work = Sweep(plan.jobs, folder)
        work.run([graph], lambda row: None)
    graph.rows, graph.notices = work.rows, "\n".join(folder.notices)
    return graph
