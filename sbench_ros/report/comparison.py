"""The runs of one report, split into series whose rows may be pooled."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sbench_ros.agent.baselines.external import HUMAN
from sbench_ros.config.settings import WITHOUT_MODEL
from sbench_ros.report.ceilings import ceiling_notes, lacks_evidence
from sbench_ros.report.life_lengths import Length, LifeLengths, is_life
from sbench_ros.report.run_facts import OF_EPISODES, differing, facts_of
from sbench_ros.report.run_names import run_names, setup_names
from sbench_ros.scoring.answerers import changes_of_answerer
from sbench_ros.scoring.diagnosis import Diagnosis
from sbench_ros.scoring.row import Row
from sbench_ros.scoring.statistics import (
    Summary,
    poolable,
    query_of,
    suite_of,
    summary_of,
    version_labels,
)
from sbench_ros.scoring.success import SCORING
from sbench_ros.storage.second_tries import to_ask_again
from sbench_ros.storage.stored_run import StoredRun, stored_diagnosis

RESULTS = ""
CONTROLS = "Controls"
CEILINGS = "Ceilings: privileged, and not results"
FORKS = "Forks: edited, and not results"
_ROLES = (RESULTS, CONTROLS, CEILINGS, FORKS)
_DOT = " \N{MIDDLE DOT} "


@dataclass(frozen=True, eq=False)
class ReportedRun:
    """A run, and what its bags add to its rows."""

    run: StoredRun
    diagnosis: Callable[[Row], Diagnosis] = stored_diagnosis
    context_steps: Mapping[str, int] = field(default_factory=dict)  # By episode.
    problems: Sequence[str] = ()
    missing: int = 0  # Planned queries that have yet to run.

    @property
    def setup(self) -> tuple[str, str, str]:
        settings = self.run.manifest.settings
        return settings.agent, settings.model.name, settings.planner

    @property
    def agent(self) -> str:
        return self.run.manifest.settings.agent

    @cached_property
    def facts(self) -> dict[str, str]:
        return facts_of(self.run)

    def differences_from(self, other: "ReportedRun") -> list[str]:
        """The names of the facts in which two runs differ, other than model and planner."""
        return differing([self.facts, other.facts])

    @cached_property
    def arms(self) -> set[str]:
        return {row.arm for row in self.run.rows}

    @property
    def is_unfinished(self) -> bool:
        """Whether queries have yet to run. People need not play them all."""
        return bool(self.missing) and self.agent != HUMAN

    @cached_property
    def count_to_ask_again(self) -> int:
        """How many failures `sbench diagnose` would ask again."""
        return len(to_ask_again(self.run, self.diagnosis))

    def cause_of(self, row: Row) -> str:
        """The cause of a row's failure. Empty if it is not a failure."""
        if row.status != "scored" or row.success:
            return ""
        return self.diagnosis(row).label


@dataclass(frozen=True, eq=False)
class Series:
    """One arm of one run, with one perception, one privilege and one set of versions.

    `listed` has all its rows, and `rows` leaves out those for which a ceiling lacks the evidence.
    """

    label: str
    role: str
    source: ReportedRun
    listed: Sequence[Row]
    rows: Sequence[Row]
    summary: Summary

    @cached_property
    def scored(self) -> list[Row]:
        return [row for row in self.rows if row.status == "scored"]

    @cached_property
    def outcomes(self) -> dict[Hashable, list[bool]]:
        """For each scored query, whether each of its repeats succeeded."""
        found: dict[Hashable, list[bool]] = {}
        for row in self.scored:
            found.setdefault(query_of(row), []).append(bool(row.success))
        return found


class Comparison:
    def __init__(self, sources: Sequence[ReportedRun], unstarted: Sequence[str] = ()) -> None:
        self.sources = sources
        self.unstarted = unstarted  # A warning for each cell of a matrix that has no rows yet.
        runs = [source.run for source in sources]
        self.names = dict(zip(sources, run_names(runs), strict=True))
        self._setups = dict(zip(sources, setup_names(runs), strict=True))
        self.rows = [row for source in sources for row in source.run.rows]
        self.perceptions = sorted({row.perception for row in self.rows})
        self.lengths = LifeLengths(self.rows)
        self._versions = version_labels(self.rows)
        found = [series for source in sources for series in self._split(source)]
        self.series = sorted(found, key=lambda s: (_ROLES.index(s.role), s.summary.perception))

    def _split(self, source: ReportedRun) -> Iterator[Series]:
        for key, listed in poolable(source.run.rows, self._versions).items():
            rows = [row for row in listed if not lacks_evidence(row)]
            summary = summary_of(key, rows)
            role = CONTROLS if source.agent == "explorer" else RESULTS
            role = FORKS if source.run.is_fork else CEILINGS if summary.privileged else role
            label = self._label(summary, self.names[source])
            yield Series(label, role, source, listed, rows, summary)

    def _label(self, summary: Summary, run: str) -> str:
        arm = f"{summary.arm}*" if summary.privileged else summary.arm
        perception = summary.perception if len(self.perceptions) > 1 else ""
        run = f"{run} ".removeprefix(f"{summary.arm} ").strip()  # As for Gymnasium's default arm.
        return _DOT.join(filter(None, (arm, run, perception, summary.versions)))

    def label_across_runs(self, series: Series) -> str:
        """A label that is equal for the same arm, model and planner in several runs."""
        return self._label(series.summary, self._setups[series.source])

    def lengths_of(self, series: Series) -> tuple[Length, ...]:
        """The lengths of a series' lives. Series are like for like only if these are equal."""
        return tuple(self.lengths.split(series.listed))

    @cached_property
    def suites(self) -> list[str]:
        """Each named suite, with its version."""
        return sorted(set(filter(None, map(suite_of, self.rows))))

    @cached_property
    def scorings(self) -> list[int]:
        return sorted({row.scoring for row in self.rows})

    @property
    def legend(self) -> str:
        """What every table must say of itself."""
        text = f"Perception: {', '.join(self.perceptions)}."
        text += f" Suite: {', '.join(self.suites)}." if self.suites else ""
        text += f" Scoring version: {', '.join(map(str, self.scorings))}."
        return f"{text} * Privileged." if any(s.summary.privileged for s in self.series) else text

    @property
    def problems(self) -> list[str]:
        found = (p for source in self.sources for p in (*source.run.problems, *source.problems))
        return list(dict.fromkeys(found))

    @cached_property
    def warnings(self) -> list[str]:
        found = [*self.unstarted, *self._version_warnings(), *ceiling_notes(self.rows)]
        if small := [series.label for series in self.series if series.summary.is_too_small]:
            whose = "" if len(small) == len(self.series) else f" ({', '.join(small)})"
            found.append(f"Too small to compare arms{whose}: under 3 queries, or under 2 houses.")
        if differences := "; ".join(self._differences()):
            found.append(f"The runs differ in more than model or planner: {differences}.")
        found += self._length_warnings()
        if self._has_other_queries():
            found.append(
                "The arms do not all have the same queries, so their rates are not like for like. "
                "Paired differences use only the queries that both have."
            )
        found += [
            f"{s.run.path} is unfinished. Queries that have yet to run: {s.missing}."
            for s in self.sources
            if s.is_unfinished
        ]
        runs = [source.run for source in self.sources]
        found += _subset_warnings(runs)
        found += [f"{run.path}: {text}" for run in runs for text in changes_of_answerer(run.rows)]
        found += [
            f"{series.label} has a score although its pictures never reached the agent. "
            "An earlier release gave it; it says nothing of the method."
            for series in self.series
            if series.summary.arm == "frames" and series.scored and _is_text_only(series.source)
        ]
        if errors := sum(series.summary.errors for series in self.series):
            found.append(f"Rows that ended in error, and are in no rate: {errors}. See Errors.")
        if skipped := sum(len(run.problems) for run in runs):
            found.append(f"Damaged rows that were left out: {skipped}.")
        breaches = {b for row in self.rows for b in row.breaches}
        found += [f"Firewall breach: {breach}." for breach in sorted(breaches)]
        found += [f"{run.path} is a fork, and no result." for run in runs if run.is_fork]
        agents = dict.fromkeys(run.manifest.settings.agent for run in runs)
        return found + [
            f"The {agent} agent checks the instrument, and says nothing about models."
            for agent in agents
            if agent in WITHOUT_MODEL
        ]

    def _version_warnings(self) -> Iterator[str]:
        if labels := sorted({series.summary.versions for series in self.series} - {""}):
            yield f"Versions are neither pooled nor compared: {'; '.join(labels)}."
        for scoring in (scoring for scoring in self.scorings if scoring != SCORING):
            yield (
                f"Rows of scoring version {scoring} keep their stored verdicts. Today's is "
                f"{SCORING}, and sbench replay RUN --verify says which it would change."
            )

    def _differences(self) -> Iterator[str]:
        facts = [source.facts for source in self.sources]
        lengths = [tuple(self.lengths.split(source.run.rows)) for source in self.sources]
        for key in differing(facts):
            found = [
                (at, each[key]) for at, each in zip(lengths, facts, strict=True) if key in each
            ]
            values = dict.fromkeys(value for _, value in found)
            # Lives of other lengths are meant to be other episodes.
            is_meant = key in OF_EPISODES and self._is_by_length and _is_one_each(found)
            if not is_meant:
                yield f"{key} ({' against '.join(values)})"

    @cached_property
    def _is_by_length(self) -> bool:
        """Whether there are only lives, and each series has a single length of them."""
        are_lives = all(map(is_life, self.rows))
        return are_lives and all(len(self.lengths_of(series)) == 1 for series in self.series)

    def _has_other_queries(self) -> bool:
        """Whether series that a reader would compare were asked different queries."""
        return not _is_one_each(
            (
                self._is_by_length and self.lengths_of(series),
                frozenset((row.episode, row.query) for row in series.listed),
            )
            for series in self.series
        )

    def _length_warnings(self) -> Iterator[str]:
        if len(self.lengths.all) < 2:
            return
        if any(len(self.lengths_of(series)) > 1 for series in self.series):
            yield "A run has lives of several lengths. Only the tables of lives keep them apart."
        anchors = self.lengths.split(row for row in self.rows if row.anchor).values()
        each = [{(row.house, row.query) for row in rows} for rows in anchors]
        if len(each) < 2 or not set.intersection(*each):
            yield "The lengths of life share no anchor query in one house, so are not compared."
        else:
            yield (
                "Lives of different lengths have different queries. To compare lengths, see "
                "Success against length of life, which has only those that they share."
            )


def _subset_warnings(runs: Sequence[StoredRun]) -> list[str]:
    subsets = {str(run.path): str(run.manifest.subset) for run in runs if run.manifest.subset}
    if len(subsets) == len(runs) > 1 == len(set(subsets.values())):
        subsets = {"Each run": str(runs[0].manifest.subset)}
    return [f"{run} is a subset, {of}, and not the suite's result." for run, of in subsets.items()]


def _is_one_each(pairs: Iterable[tuple[Hashable, Hashable]]) -> bool:
    """Whether pairs that have the same first also have the same second."""
    distinct = set(pairs)
    return len(distinct) == len(dict(distinct))


def differ_only_in_episodes(one: ReportedRun, other: ReportedRun) -> bool:
    """Whether two runs of one model and planner were made alike, each on its own suite."""
    return set(one.differences_from(other)) <= set(OF_EPISODES)


def _is_text_only(source: ReportedRun) -> bool:
    """Whether the run's planner could be shown no pictures."""
    settings = source.run.manifest.settings
    is_blind_model = settings.agent == "openai" and not settings.model.images
    is_text_agent = settings.agent in ("reference", "explorer", "openral")
    return is_blind_model or is_text_agent or settings.planner == "ledger"
