"""MolmoSpaces' real resource manager, against a loopback server with made-up archives."""

import gzip
import io
import json
import shutil
import socket
import tarfile
import threading
import time
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from pathlib import Path

import mujoco
import pytest
from scipy.spatial.transform import Rotation

from sbench_ros.core.errors import InputError
from sbench_ros.world.backends.molmospaces import (
    _downloads,
    check_install,
    install_asset,
    install_check,
    install_house,
    install_robot,
)
from sbench_ros.world.houses.scene_reader.categories import categories_from
from sbench_ros.world.houses.scene_reader.kinds import Kinds
from support.molmo import needs_molmo

VASE, LAMP = "0123456789abcdef" * 2, "f" * 32
MESH = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
CATEGORIES = gzip.compress(
    json.dumps({VASE: {"category": "vase"}, LAMP: {"category": "lamp"}}).encode()
)


def houses(mesh, name="val_{}"):
    xml = f'<mujoco><asset><mesh file="../../objects/{mesh}"/></asset></mujoco>'
    names = [name.format(index) for index in (*range(1, 13), 20)]
    endings = (".xml",) if "FloorPlan" in name else (".xml", "_ceiling.xml")
    return {n: {f"{n}_metadata.json": "{}"} | {n + end: xml for end in endings} for n in names}


# By source, then by archive.
FILES = {
    "robots/franka_droid": {"franka": {"model.xml": "<mujoco/>"}},
    "scenes/refs": {"refs": {"notes.json": "{}"}},
    "scenes/ithor": houses("thor/Mug_1/Mug_1.obj", "FloorPlan{}_physics"),
    "scenes/procthor-10k-val": houses("thor/Mug_1/Mug_1.obj"),
    "scenes/procthor-objaverse-val": houses(f"objaverse/{VASE}/{VASE}.obj"),
    "scenes/holodeck-objaverse-val": houses(f"objaverse/{VASE}/{VASE}.obj"),
    "objects/thor": {"thor": {"Mug_1/Mug_1.xml": "<mujoco/>", "Mug_1/Mug_1.obj": MESH}},
    "objects/objaverse": {f"objaverse_{uid}": {f"{uid}/{uid}.xml": "<mujoco/>", f"{uid}/{uid}.obj": MESH} for uid in (VASE, LAMP)},
    "objects/objathor_metadata": {"metadata": {"objects_metadata.json.gz": CATEGORIES}},
}  # fmt: skip


def served(source, name):
    import zstandard
    from molmospaces_resources import constants
    from molmospaces_resources.compact_trie import CompactPathTrie

    archives = {f"{archive}.tar.zst": files for archive, files in FILES[source].items()}
    if name == constants.REMOTE_MANIFEST_NAME:
        return json.dumps(dict.fromkeys(archives, 0.1)).encode()
    if name == constants.COMBINED_TRIES_NAME:
        tries = {
            key: CompactPathTrie.from_paths(files).to_dict() for key, files in archives.items()
        }
        return gzip.compress(json.dumps(tries).encode())
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for path, content in archives[name].items():
            data = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(path)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return zstandard.compress(packed.getvalue())


class Bucket(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        kind, source, _, name = self.path.strip("/").split("/")
        missing = self.server.withheld and name.endswith(self.server.withheld)
        body = b"" if missing else served(f"{kind}/{source}", name)
        self.send_response(404 if missing else 200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    from molmo_spaces import molmo_spaces_constants as constants
    from molmo_spaces.utils import lazy_loading_utils
    from molmospaces_resources import R2RemoteStorage

    server = ThreadingHTTPServer(("127.0.0.1", 0), Bucket)
    server.asked, server.withheld, server.port = [], "", server.server_port
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "*")
    replaced = {
        "_select_storage": lambda: R2RemoteStorage(f"http://127.0.0.1:{server.port}"),
        "DATA_CACHE_DIR": tmp_path / "cache",
        "ASSETS_DIR": tmp_path / "assets",
        "_SCENES_ROOT": None,
        "_DATASET_INDEX_CACHE": {},
    }
    for name, value in replaced.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setattr(lazy_loading_utils, "ASSETS_DIR", tmp_path / "assets")
    yield server
    server.shutdown()
    server.server_close()


@needs_molmo
@pytest.mark.parametrize(
    ("dataset", "file"),
    [
        ("procthor-10k", "val_20_ceiling.xml"),
        ("ithor", "FloorPlan20_physics.xml"),
        ("procthor-objaverse", "val_20_ceiling.xml"),
        ("holodeck-objaverse", "val_20_ceiling.xml"),
    ],
)
def test_a_house_comes_quietly_with_its_objects_and_no_other_house(bucket, capfd, dataset, file):
    scene = install_house(dataset, "val", 20)
    assert scene.name == file
    assert mujoco.MjSpec.from_file(str(scene)).compile().nmesh == 1
    stem = scene.stem.removesuffix("_ceiling")
    assert scene.with_name(f"{stem}_metadata.json").is_file()
    assert all(path.name.startswith(stem) for path in scene.parent.glob("*.xml"))
    vase = Kinds(scene, categories_from()).identify(f"obja_{VASE}_1_0_0", "", "", is_loose=True)
    assert vase.kind == ("vase" if dataset == "holodeck-objaverse" else "object")
    assert not any(LAMP in path for path in bucket.asked)
    assert capfd.readouterr() == ("", "")


@needs_molmo
def test_what_is_installed_needs_no_network(bucket):
    def install_all():
        return (
            install_house("procthor-objaverse", "val", 2),
            install_robot(),
            install_asset(LAMP),
            install_house("ithor", "train", 3),
        )

    first = install_all()
    assert (first[1] / "model.xml").is_file()
    bucket.asked.clear()
    assert install_all() == first
    assert bucket.asked == []


@needs_molmo
@pytest.mark.parametrize(("asset", "category"), [("Mug_1", "Mug"), (VASE, "vase")])
def test_an_asset_comes_with_its_category_and_y_turned_up(bucket, asset, category):
    path, (w, *vector), found = install_asset(asset)
    assert (path.name, path.is_file(), found) == (f"{asset}.xml", True, category)
    assert Rotation.from_quat([*vector, w]).apply([0, 1, 0]) == pytest.approx([0, 0, 1])


@needs_molmo
@pytest.mark.parametrize(
    ("install", "arguments", "nearest", "needs_listing"),
    [
        (install_house, ("procthor10k", "val", 1), "procthor-10k", False),
        (install_house, ("holodeck-objaverse", "valid", 1), "val", False),
        (install_house, ("procthor-10k", "val", 18), "20", True),
        (install_house, ("procthor-10k", "val", -1), "1", True),
        (install_house, ("ithor", "val", 3), "20", True),
        (install_asset, ("mug_1",), "Mug_1", False),
        (install_asset, ("Mug_2",), "Mug_1", True),
        (install_asset, (VASE[:-1] + "0",), VASE, True),
    ],
)
def test_an_unknown_value_is_answered_with_the_nearest(
    bucket, install, arguments, nearest, needs_listing
):
    with pytest.raises(InputError, match=f"the nearest is '{nearest}'"):
        install(*arguments)
    assert bool(bucket.asked) == needs_listing


@needs_molmo
@pytest.mark.parametrize("listening", [False, True])
def test_a_dead_network_is_named_quickly_and_the_next_try_works(bucket, monkeypatch, listening):
    with socket.socket() as dead, monkeypatch.context() as patch:
        dead.bind(("127.0.0.1", 0))
        if listening:
            dead.listen()
        patch.setattr(_downloads, "_ANSWER_SECONDS", 0.2)
        patch.setattr(bucket, "port", dead.getsockname()[1])
        start = time.monotonic()
        with pytest.raises(InputError, match=r"cannot install house 1 .* cannot be reached"):
            install_house("procthor-10k", "val", 1)
        assert time.monotonic() - start < 5
    assert install_house("procthor-10k", "val", 1).is_file()


@needs_molmo
@pytest.mark.parametrize("withheld", ["refs.tar.zst", "thor.tar.zst", "val_1.tar.zst", ".json.gz"])
def test_a_missing_download_is_named_and_the_next_try_works(bucket, capfd, withheld):
    bucket.withheld = withheld
    with pytest.raises(InputError, match=f"HTTP 404 for .*{withheld}"):
        install_house("procthor-10k", "val", 1)
    assert capfd.readouterr() == ("", "")
    bucket.withheld = ""
    assert mujoco.MjModel.from_xml_path(str(install_house("procthor-10k", "val", 1))).nmesh == 1


@needs_molmo
def test_a_copy_of_the_cache_folder_is_enough_without_a_network(bucket, tmp_path):
    install_house("procthor-objaverse", "val", 2)
    shutil.rmtree(tmp_path / "assets")
    bucket.asked.clear()
    scene = install_house("procthor-objaverse", "val", 2)
    assert mujoco.MjModel.from_xml_path(str(scene)).nmesh == 1
    assert bucket.asked == []


@needs_molmo
def test_a_file_lost_from_the_cache_is_named(bucket):
    (install_robot() / "model.xml").resolve().unlink()
    with pytest.raises(InputError, match=r"model\.xml is missing"):
        install_robot()


@pytest.mark.parametrize(
    ("versions", "message"),
    [
        ({"mujoco": "3.5.0"}, "not installed.*make molmospaces"),
        ({"molmo-spaces": "0.3.0", "mujoco": "3.5.0"}, "0.2.9, but 0.3.0 is installed"),
        (
            {"molmo-spaces": "0.2.9", "mujoco": "3.50.0"},
            "3.5.x, but 3.50.0 is installed.*pip install",
        ),
    ],
)
def test_a_wrong_install_is_named_with_its_remedy(monkeypatch, versions, message):
    def version(package):
        if package not in versions:
            raise metadata.PackageNotFoundError(package)
        return versions[package]

    monkeypatch.setattr(metadata, "version", version)
    with pytest.raises(InputError, match=message):
        check_install()


def test_both_installs_pin_the_version_that_is_checked():
    root, pin = Path(__file__).parents[2], f"molmo-spaces=={install_check.VERSION}"
    project = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    assert pin in project["optional-dependencies"]["molmospaces"]
    assert pin in (root / "tools" / "molmospaces-light.txt").read_text().split()
