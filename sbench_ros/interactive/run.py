"""The player's side of an interactive run."""

import sys
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path
from socket import AF_UNIX, socket
from typing import Any

from sbench_ros.agent.turn import Action, Turn
from sbench_ros.core.dialogue import Outcome
from sbench_ros.core.errors import InputError
from sbench_ros.core.processes import start_child, stop_children
from sbench_ros.interactive import runner_process
from sbench_ros.interactive.runner_process import UnitRequest
from sbench_ros.memory.arm import Experience
from sbench_ros.runner.plan import Plan
from sbench_ros.scoring.row import Row
from sbench_ros.storage.experiences import read_experiences
from sbench_ros.storage.unit_folder import UnitFolder

_GRACE_S = 120  # For the runner to stop the graph and write the report.


class GraphError(RuntimeError):
    """The graph failed, so a query has no verdict. The text says why."""


class InteractiveRun:
    """Starts a plan's runner, and plays one query at a time on its graph.

    Any exception from a method closes it. `rows` has the scored rows of the plan's folder.
    """

    def __init__(self, plan: Plan, command: str) -> None:
        self.plan = plan
        self.turns: list[Turn] = []  # Of the present query.
        self.actions: list[Action] = []
        self._relay: Connection | None = None
        self._replayed = 0  # How many of the actions the relay has had.
        self._context: tuple[str, list[Experience]] = "", []
        stack = ExitStack()
        self._close = weakref.finalize(self, stack.close)
        with self._closing_on_error():
            # Only this user can enter the folder, and so reach the socket.
            private = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sbench-")))
            self._log, plan.graph.player = private / "log", str(private / "player")
            self._listener = stack.enter_context(socket(AF_UNIX))
            self._listener.bind(plan.graph.player)
            self._listener.listen()
            self._runner, theirs = Pipe()
            stack.enter_context(closing(self._runner))
            code = f"from {runner_process.__name__} import main; main()"
            with theirs, self._log.open("wb") as log:
                words = [sys.executable, "-P", "-c", code, str(theirs.fileno())]
                child = start_child(words, log, pass_fds=[theirs.fileno()])
            stack.callback(stop_children, [child], _GRACE_S)
            self._runner.send((plan, command))
            self.rows: list[Row] = self._from_runner()

    @property
    def is_open(self) -> bool:
        return self._close.alive

    @property
    def is_in_query(self) -> bool:
        return self._relay is not None

    def close(self) -> None:
        """Stop the graph, and write the report. A query in progress leaves no row."""
        self._close()
        self._disconnect()

    def context(self, episode: str, repeat: int) -> list[Experience]:
        """Play an episode's context, unless the folder has it, and return what was perceived."""
        with self._closing_on_error():
            self._runner.send(UnitRequest(episode, repeat))
            if error := self._from_runner():
                raise GraphError(f"{self.plan.out}: the context failed: {error}")
            if self._context[0] != episode:  # It is the same in every repeat.
                units = (job.context for job in self.plan.jobs)
                unit = next(unit for unit in units if unit.meta.episode == episode)
                path = unit.model_copy(update={"repeat": repeat}).path
                self._context = episode, read_experiences(UnitFolder(self.plan.out / path).bag)
            return self._context[1]

    def begin(
        self, episode: str, repeat: int, query: str, actions: Sequence[Action] = ()
    ) -> Turn | Row:
        """Begin a query whose context has been played, and carry out any earlier actions."""
        self.turns, self.actions = [], list(actions)
        with self._closing_on_error():
            self._runner.send(UnitRequest(episode, repeat, query))
            return self._next_turn()

    def act(self, action: Action) -> Turn | Row:
        """Carry out an action. Returns the next turn, or the row once the query has ended."""
        self.actions.append(action)
        with self._closing_on_error():
            self._send_next_action()
            return self._next_turn()

    def leave_query(self) -> None:
        """End any query. Once it has had an action it is scored, so no failure can be dropped."""
        if self.is_in_query and not self.actions:
            self._withdraw()
        while self.is_in_query:
            self.act(Outcome.STOPPED)

    def _withdraw(self) -> None:
        """Leave the present query without a row."""
        with self._closing_on_error():
            while True:
                if self._relay:
                    with suppress(OSError):
                        self._relay.send(None)
                if self._runner in wait([self._runner, self._listener]):
                    break
                self._accept()
            self._from_runner()
            self._disconnect()

    def _next_turn(self) -> Turn | Row:
        """Wait for a turn that has no action yet. After a fault, the query starts again."""
        while True:
            ready = wait([self._runner, self._listener, *filter(None, [self._relay])])
            if self._runner in ready:
                return self._scored(self._from_runner())
            if self._listener in ready or not self._relay:
                self._accept()
                continue
            try:
                self.turns.append(self._relay.recv())
            except (EOFError, OSError):
                self._disconnect()
                continue
            if self._replayed == len(self.actions):
                return self.turns[-1]
            self._send_next_action()

    def _scored(self, row: Row) -> Row:
        self._disconnect()
        if row.status == "error":
            raise GraphError(f"{self.plan.out}: the query has no verdict: {row.error}")
        self.rows.append(row)
        return row

    def _send_next_action(self) -> None:
        if self._relay:
            with suppress(OSError):  # Its graph has failed, and the runner starts another.
                self._relay.send(self.actions[self._replayed])
            self._replayed += 1

    def _accept(self) -> None:
        self._disconnect()
        self._relay = Connection(self._listener.accept()[0].detach())
        self.turns, self._replayed = [], 0

    def _disconnect(self) -> None:
        if self._relay:
            self._relay.close()
        self._relay = None

    def _from_runner(self) -> Any:
        try:
            reply = self._runner.recv()
        except (EOFError, OSError):
            said = self._log.read_text("utf-8", "replace").strip()
            raise GraphError(f"the runner of {self.plan.out} has ended:\n{said}") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise
