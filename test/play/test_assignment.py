from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sbench_ros.core.dialogue import Outcome, Skill
from sbench_ros.core.errors import InputError
from sbench_ros.play.assignment import assign
from sbench_ros.play.progress import read_progress


def episode(name, twin=None):
    return SimpleNamespace(meta=SimpleNamespace(episode=name, twin=twin))


def pair(name):
    return [episode(f"{name}-a", f"{name}-b"), episode(f"{name}-b", f"{name}-a")]


def ids(episodes, player):
    return {each.meta.episode for each in assign(episodes, player).episodes}


@given(st.lists(st.text("abc", max_size=4), min_size=1, unique=True), st.integers(0, 99))
def test_two_players_make_a_repeat_and_neither_gets_both_twins(names, repeat):
    suite = [episode("alone"), *(each for name in names for each in pair(name))]
    players = (2 * repeat + 1, 2 * repeat + 2)
    odd, even = (ids(suite, player) for player in players)
    assert (len(odd | even), odd & even) == (len(suite), set())
    assert {assign(suite, player).repeat for player in players} == {repeat}
    for name in names:  # Nor does another suite or limit give them the other twin.
        assert ids(pair(name), players[0]) == odd & {f"{name}-a", f"{name}-b"} != set()


def test_a_player_does_not_always_get_the_first_twin():
    own = ids([each for number in range(100) for each in pair(number)], 1)
    assert 35 < sum(name.endswith("-a") for name in own) < 65


def test_one_twin_alone_is_not_given_to_the_player_of_the_other():
    (other,) = assign(pair("x"), 2).episodes
    with pytest.raises(InputError, match=r"nobody may play both.*--player 2"):
        assign([other], 1)


def test_without_twins_each_player_is_a_repeat():
    assert assign([episode("x")], 2).repeat == 1
    for player in (0, 101):
        with pytest.raises(InputError, match="from 1 to 100"):
            assign([episode("x")], player)


def test_a_stored_progress_file_opens():
    progress = read_progress(Path(__file__).parents[1] / "samples" / "player-1.json")
    assert (progress.episode, progress.step, progress.query) == ("small", 7, "tomato")
    assert progress.actions == (Skill("pick", "o2e9fd7"), Outcome.DONE)
