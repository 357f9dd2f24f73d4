"""What must be seen to answer a query, and whether some frame showed it well enough."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sbench_ros.core.perception import RECOGNISABLE
from sbench_ros.episodes.family import Knowledge
from sbench_ros.episodes.resolved import SEEN_AT_STOP, SEEN_IN_PASSING
from sbench_ros.validation._case import OBSERVED, Defect, RecordedQuery
from sbench_ros.validation._recording import TrueObservation
from sbench_ros.world.layout import SceneSpec
from sbench_ros.world.state import GRIPPER, WorldState

UNSEEN = "evidence unseen"

Shown = Callable[[SceneSpec, WorldState], set[str]]


@dataclass(frozen=True)
class _Evidence:
    """It is enough that one of the moments shows one of the objects listed with it."""

    what: str
    chances: Sequence[tuple[TrueObservation, set[str]]]


def check_evidence(case: RecordedQuery, shown: Shown) -> Iterator[Defect]:
    if case.episode.meta.text_only:
        return
    finders = (_labelled,) if case.is_of_life else (_last_places, _first_places, _examples)
    for evidence in (evidence for find in finders for evidence in find(case)):
        listed = [
            (moment, found)
            for moment, names in evidence.chances
            if (found := set(filter(moment.lists, names)))
        ]
        if not any(
            names & shown(case.episode.scene_spec, moment.state) for moment, names in listed
        ):
            how = ", though the inventory listed it" if listed else ""
            yield case.defect(
                UNSEEN, f"no frame showed {evidence.what} in {RECOGNISABLE} pixels{how}"
            )


def _labelled(case: RecordedQuery) -> Iterator[_Evidence]:
    """What a life's query rests on having seen, in the steps of its evidence."""
    evidence, prompts = case.query.evidence, case.context.prompts
    if not (
        evidence and evidence.stamps and {SEEN_AT_STOP, SEEN_IN_PASSING} & {*evidence.channels}
    ):
        return
    ends = [0, *(prompt.observation for prompt in prompts)]
    moments = [m for s in evidence.stamps for m in case.context.moments[ends[s - 1] : ends[s]]]
    steps = [step for step in case.episode.context.steps if step.is_prompted]
    said = [*(steps[stamp - 2].means for stamp in evidence.stamps), case.query.requests[-1].means]
    corrected = [name for means in said if means and means.act == "correct" for name in means.what]
    others = [means.other for means in said if means and means.other]
    for name in (*(corrected or case.query.expect.targets), *others):
        yield _Evidence(f"{name} in its evidence", [(moment, {name}) for moment in moments])


def _last_places(case: RecordedQuery) -> Iterator[_Evidence]:
    for item, past in case.searches:
        since = len(past)
        while since and _support(past[since - 1], item.name) == item.support:
            since -= 1
        was_carried = since and _support(past[since - 1], item.name) == GRIPPER
        if not (was_carried and case.kinds_of([item.support])):
            chances = [(moment, {item.name}) for moment in past[since:]]
            yield _Evidence(f"{item.name} at its last place, the {item.support}", chances)


def _first_places(case: RecordedQuery) -> Iterator[_Evidence]:
    for name, right in case.pending.items() if case.knowledge is Knowledge.ORIGIN else ():
        chances = [(moment, {name}) for moment in case.past if _support(moment, name) in right]
        yield _Evidence(f"{name} at its first place, the {' or '.join(right)}", chances)


def _examples(case: RecordedQuery) -> Iterator[_Evidence]:
    """For a rule that is only seen: things of the target's group, where the rule puts them."""
    if case.knowledge is not Knowledge.HOME:
        return
    rules = {
        (case.group_of(case.asked.state.object_named[name]), right)
        for name, right in case.pending.items()
    }
    for group, right in sorted(rules):
        is_untold = len(case.query.requests) == 1 and not (
            case.kinds_of(right) & case.named_destinations
        )
        chances = [
            (
                m,
                {
                    o.name
                    for o in m.state.objects
                    if o.support in right and case.group_of(o) == group
                },
            )
            for m in case.past
        ]
        has_examples = any(names for _, names in chances)
        if group and (case.query.variant == OBSERVED or (is_untold and has_examples)):
            yield _Evidence(f"any of the group {group} at the {' or '.join(right)}", chances)


def _support(moment: TrueObservation, name: str) -> str | None:
    item = moment.state.object_named.get(name)
    return item.support if item else None
