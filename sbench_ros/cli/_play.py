"""What `sbench play` starts and prints."""

import shlex
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sbench_ros.agent.baselines.external import HUMAN
from sbench_ros.cli._run import TerminalListener, stop_on_signals
from sbench_ros.cli.terminal import complain
from sbench_ros.interactive.planning import interactive_plan
from sbench_ros.interactive.run import GraphError, InteractiveRun
from sbench_ros.play.assignment import assign
from sbench_ros.play.game import LOOK_BACK, UNAIDED, Game
from sbench_ros.play.server import GameServer
from sbench_ros.report.files import PAGE


def play(
    *, player: int, unaided: bool, port: int, config: Path | None, out: Path | None, **flags: Any
) -> int:
    """Serve the game until Ctrl-C. Returns the exit status."""
    tell = TerminalListener().tell
    plan = interactive_plan(HUMAN, UNAIDED if unaided else LOOK_BACK, config, out, flags)
    assignment = assign(plan.episodes, player)
    queries = sum(len(episode.queries) for episode in assignment.episodes)
    stop_on_signals()
    with GameServer(port) as server:
        tell(f"Player {player}. Episodes: {len(assignment.episodes)}. Queries: {queries}.")
        try:
            with closing(InteractiveRun(plan, shlex.join(["sbench", *sys.argv[1:]]))) as run:
                game = Game(run, assignment, player)
                tell(f"Open {server.url}\nCtrl-C ends the game, and loses nothing.")
                with suppress(KeyboardInterrupt):
                    server.play(game)
        except GraphError as error:
            complain(f"{error}\nThe same command goes on from here.")
            return 1
    goes_on = " The same command goes on from here." if game.episode else ""
    tell(f"\nPlayed {len(game.rows)} of {queries}.{goes_on}\nRows: {plan.out / 'results.jsonl'}")
    if (plan.out / PAGE).exists():
        tell(f"Report, which shows the answers: {plan.out / PAGE}")
    return 0
