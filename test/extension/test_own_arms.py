"""Arms in a file of the user's own: their options, their identity, their kit and their checks."""

import importlib.util
import json
import os
import textwrap

import pytest
import yaml
from huggingface_hub import constants

from sbench_ros.config.loading import load_settings
from sbench_ros.core import topics
from sbench_ros.core.errors import InputError
from sbench_ros.memory.embedder import embed
from sbench_ros.storage.recording import read_recording
from support.chat_server import ChatServer, call, refusal, text_of
from support.episodes import EXAMPLES
from support.offline import offline_environment
from support.rules_server import by_rules
from support.runs import calls_of, rows_of, sbench

TEAPOT = EXAMPLES / "teapot"
ARMS = """
import json, sqlite3, urllib.error, urllib.request
from sbench_ros.memory import Arm, Record, Stamped, Tool
from helper import GREETING

class Plain(Arm):
    def __init__(self, kit):
        super().__init__(kit)
        self.record, self.k = Record(), kit.options.get("k", 99)
    def write(self, experience): self.record.add(experience)
    def recall(self, cue):
        lines = [line for step in self.record.steps[-self.k:] for line in step.lines]
        return [f"{GREETING} {cue.request} in {cue.observation.room}, {cue.budget}", *lines]
    def save(self): return self.record.save()
    def load(self, files): self.record.load(files)

class Forgets(Plain):
    def load(self, files): pass

class Counts(Plain):
    def recall(self, cue):
        self.k += 1
        return [str(self.k)]

class Shares(Plain):
    heard = []
    def write(self, experience): self.heard.extend(u.text for u in experience.heard)
    def recall(self, cue): return sorted(set(self.heard))

class Old(Plain):
    def recall(self, most): return "%d steps" % most
    def read(self): return [self.recall(len(self.record.steps))]

class Mute(Arm):
    def write(self, experience): pass
    def save(self): return {}
    def load(self, files): pass

class Count(Tool):
    "Count your memories."

class Library(Arm):
    lookups = (Count,)
    def __init__(self, kit):
        super().__init__(kit)
        self.db = sqlite3.connect(kit.scratch / "db", isolation_level=None)
        self.db.execute("create table if not exists said (stamp, text)")
    def write(self, experience):
        body = {"model": "any", "messages": [{"role": "user", "content": f"Step {experience.stamp}"}]}
        try:
            url = self.kit.base_url + "/chat/completions"
            reply = json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
        except urllib.error.HTTPError:
            return
        text = reply["choices"][0]["message"]["content"]
        self.db.execute("insert into said values (?, ?)", (experience.stamp, text))
    def read(self): return [Stamped(text, stamp) for stamp, text in self.db.execute("select * from said")]
    def use(self, call, now): return f"There are {len(self.read())}."
    def save(self): return {}
    def load(self, files): pass
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine.py").write_text(textwrap.dedent(ARMS))
    (tmp_path / "helper.py").write_text("GREETING = 'Asked:'")
    return tmp_path


def config(folder, *arms, **settings):
    (folder / "arms.yaml").write_text(yaml.safe_dump({"arms": list(arms), **settings}))
    return "--config", folder / "arms.yaml"


def own(name, use="Plain", **more):
    return {"name": name, "use": f"mine:{use}", **more}


def served(server):
    return {
        "agent": "openai",
        "model": {"name": "test-model", "base_url": server.url, "retries": 0},
    }


def reads_of(out, row):
    return read_recording(out / row["bag"], [topics.MEMORY_READ]).of(topics.MEMORY_READ)


@pytest.mark.soak
def test_two_settings_of_one_file_run_beside_ours_and_its_code_is_in_the_identity(folder):
    arms = own("last", options={"k": 1}), own("all", budget=5000), "history", "retrieval"
    out = folder / "out"
    command = ("run", TEAPOT, *config(folder, *arms), "--out", out)
    sbench(*command)
    rows = {row["arm"]: row for row in rows_of(out) if row["episode"] == "teapot-a"}
    assert all(row["success"] for row in rows_of(out) if row["arm"] != "last")
    first = reads_of(out, rows["all"])[0]
    assert first.lines[0] == "Asked: Pick up the teapot. in kitchen, 5000"
    assert (len(reads_of(out, rows["last"])[0].stamps), first.stamps) == (1, (1, 2, 3, 4, 5))
    assert str(folder) not in json.dumps(
        json.loads((out / "run.json").read_text())["settings"]["arms"]
    )

    query = "teapot-a/all/0/fetch"
    assert "--config" in sbench("replay", out, query, "--fork", 1, expect=2, cwd=folder).stderr
    assert "the same" in sbench("replay", out, query, "--fork", 2, *command[2:4]).stdout

    config(folder, own("last", options={"k": 2}), *arms[1:])
    assert "arms: last was" in sbench(*command, expect=2).stderr
    fork = ("replay", out, "teapot-a/last/0/fetch", "--fork", 1, *command[2:4])
    assert "keeps its settings" in sbench(*fork, expect=2).stderr
    config(folder, *arms)
    (folder / "helper.py").write_text("GREETING = 'Wanted:'")
    assert "arms/last" in sbench(*command, expect=2).stderr
    (folder / "mine.py").unlink()
    sbench("report", out)
    assert "k: 1" in (out / "report.html").read_text()
    assert "Differences: 0" in sbench("replay", out, "--verify", "--no-simulation").stdout


@pytest.mark.parametrize(
    ("arm", "cause"),
    [
        (own("a", options={"kk": 1}), "unknown option 'kk'; the nearest is 'k'"),
        (own("a", options={"k": "five"}), "in recall, raised TypeError"),
        (own("a", "Plane"), "unknown class 'Plane'; the nearest is 'Plain'"),
        (own("a", "Mute"), "lacks these methods: recall or read"),
        ({"use": "absent:Arm"}, "neither installed nor in"),
        ({"use": "retrieval", "options": {"top": 5}}, "Valid: frames, method, k, neighbours"),
        ({"use": "retrieval", "options": {"method": "bm26"}}, "'bm25', 'dense' or 'hybrid'"),
        ({"use": "history", "options": {"budget": 5}}, "goes beside `options`"),
        ({"use": "blind", "options": {"k": 5}}, "takes no options"),
        ("mem0", "needs a model"),
    ],
)
def test_a_bad_arm_stops_the_run_before_it_starts(folder, arm, cause):
    done = sbench("run", *config(folder, arm), "--out", folder / "out", expect=2)
    assert cause in done.stderr
    assert not (folder / "out").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("arms:\n- notes\n- {use: notes, options: {every: 2}}", r"yaml:3.*two arms are called"),
        ("arms: [{name: blind, use: notes}]", "name of an installed arm"),
        ("arms: [{use: 'a/b.py:Arm'}]", "expected module:Class"),
        ("arms: [{use: retreival}]", "nearest is 'retrieval'"),
        ("arms: [{use: notes, k: 5}]", "unknown key 'k'"),
        ("arms: [{name: ../up, use: notes}]", "cannot be an id"),
        ("agent: external\narms: [{name: x, use: notes, budget: 5}]", "only a name"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, text, cause):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_settings(tmp_path / "s.yaml", {})


def test_a_flag_chooses_among_the_files_arms_and_options_keep_their_types(tmp_path):
    text = "arms: [{Name: top5, use: Retrieval, options: {k: 5, frames: no}}, notes]"
    (tmp_path / "s.yaml").write_text(text)
    top, *others = load_settings(tmp_path / "s.yaml", {"arms": "top5, Blind,a.py:B"}).arms
    assert (top.use, top.options) == ("retrieval", {"k": 5, "frames": False})
    assert [(arm.name, arm.use) for arm in others] == [("blind", "blind"), ("B", "a:B")]


def test_check_arm_names_each_planted_fault(folder):
    names = ("Plain", "Old", "Library", "Forgets", "Counts", "Shares")
    report = sbench("check-arm", *(f"mine:{name}" for name in names), cwd=folder, expect=1).stdout
    failed = {}
    for line in report.splitlines():
        if line in names:
            found = failed[line] = []
        elif line.startswith("  FAILED"):
            found.append(line.removeprefix("  FAILED  ").partition(":")[0])
    assert failed["Plain"] == failed["Old"] == failed["Library"] == []
    assert "A saved memory loads whole" in failed["Forgets"]
    assert "Recall changes nothing" in failed["Counts"]
    assert failed["Shares"] == ["Nothing is carried between episodes"]


def test_a_librarys_calls_are_priced_its_folder_is_copied_and_its_lookups_stay(folder):
    def respond(body):
        if "tools" not in body:
            return {"role": "assistant", "content": f"About {text_of(body)}"}
        return call("Done") if "Count {} gave:\nThere are 5." in text_of(body) else call("Count")

    prices = {"test-model": {"prompt": 1, "completion": 1}}
    with ChatServer(respond) as server:
        flags = config(folder, own("library", "Library"), prices=prices, **served(server))
        estimate = sbench("run", TEAPOT, *flags, "--dry-run", cwd=folder).stdout
        sbench("run", TEAPOT, *flags, "--out", folder / "out")
    assert ["library", "writer"] in [line.split()[:2] for line in estimate.splitlines()]
    first, twin = rows_of(folder / "out")
    assert first["outcome"] == "done"
    assert reads_of(folder / "out", first)[0].lines == tuple(f"About Step {n}" for n in range(1, 6))
    assert first["context_cost"]["writer"]["usd"] > 0
    assert twin["context_usage"]["writer"]["cached"] == 5


def test_a_fault_that_a_library_swallows_is_still_an_error_row(folder):
    with ChatServer(lambda body: refusal(500, "Down")) as server:
        flags = config(folder, own("library", "Library"), **served(server))
        sbench("run", TEAPOT / "teapot-a.yaml", *flags, "--out", folder / "out", expect=1)
    (row,) = rows_of(folder / "out")
    assert row["status"] == "error"
    assert "Down" in row["error"]


@pytest.mark.skipif(not importlib.util.find_spec("mem0"), reason="needs `make mem0`")
def test_mem0_runs_on_the_graph_with_no_other_connection_and_its_tokens_are_in_the_rows(folder):
    def respond(body):
        if "tools" in body:
            return by_rules(body)
        assert body["response_format"] == {"type": "json_object"}
        new = text_of(body).rpartition("## New Messages")[2].partition("## Observation Date")[0]
        facts = [line.partition("] ")[2] for line in new.splitlines() if "teapot" in line]
        return {
            "role": "assistant",
            "content": json.dumps({"memory": [{"text": f} for f in facts]}),
        }

    home = folder / "home"
    home.mkdir()
    embed([])  # The one download, which must come first.
    environment = os.environ | offline_environment(folder / "connections.log")
    environment |= {"OPENROUTER_API_KEY": "unused", "HOME": str(home), "HF_HOME": constants.HF_HOME}
    with ChatServer(respond) as server:
        flags = config(folder, "mem0", perception="detector", **served(server))
        sbench("run", TEAPOT, *flags, "--out", folder / "out", env=environment)
    for row in rows_of(folder / "out"):
        assert row["success"]
        assert row["context_usage"]["writer"]["prompt_tokens"] > 10_000
        assert calls_of((folder / "out" / row["bag"]).parent)
    assert not (home / ".mem0").exists()
    assert (folder / "connections.log").read_text() == ""
