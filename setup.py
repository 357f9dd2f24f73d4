"""The pip build: run CMake on the ROS wheels and ship its install tree. colcon ignores this."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from setuptools import Distribution, Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()
PROJECTS = (ROOT, ROOT / "standins/tf2_msgs", ROOT / "standins/nav2_msgs")
SITE_PACKAGES = "lib/python{}.{}/site-packages".format(*sys.version_info)
SHARE = "share/sbench_ros"


def ros_prefix() -> Path:
    """Where the ROS wheels are: under pip's build isolation, not in sys.prefix."""
    import ament_package

    parents = Path(ament_package.__file__).parents
    return next(folder for folder in parents if (folder / "share/ament_cmake").is_dir())


def cmake(source: Path, build: Path, stage: Path) -> None:
    """Build one ament package and install it into `stage`."""
    import numpy

    prefix = ros_prefix()
    options = {
        "SBENCH_PIP": "ON",
        "BUILD_TESTING": "OFF",
        "CMAKE_INSTALL_MESSAGE": "NEVER",
        "CMAKE_INSTALL_PREFIX": stage,
        "CMAKE_PREFIX_PATH": prefix,
        "PYTHON_INSTALL_DIR": SITE_PACKAGES,
        "Python3_EXECUTABLE": sys.executable,
        "Python3_NumPy_INCLUDE_DIR": numpy.get_include(),
    }
    # A sourced ROS install must not leak into a build against the wheels.
    env = os.environ | {
        "AMENT_PREFIX_PATH": str(prefix),
        "CMAKE_PREFIX_PATH": str(prefix),
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
    }
    # Once a build folder is configured, Ninja decides when to configure it again.
    if not (build / "build.ninja").exists():
        defines = [f"-D{name}={value}" for name, value in options.items()]
        configure = ["cmake", "-Wno-dev", "-GNinja", "-S", source, "-B", build, *defines]
        subprocess.run(configure, env=env, check=True)
    subprocess.run(["cmake", "--build", build], env=env, check=True)
    subprocess.run(["cmake", "--install", build, "--strip"], env=env, check=True)


def files_under(folder: Path, *patterns: str) -> list[Path]:
    """The files that match, less the generated sources and bytecode that CMake installs too."""
    found = (path for pattern in patterns for path in folder.glob(pattern))
    return sorted(path for path in found if path.is_file() and path.suffix not in {".c", ".pyc"})


class BuildInterfaces(build_ext):
    """Generates and compiles the interfaces, in place of an ordinary extension module."""

    def run(self) -> None:
        stage = ROOT / "build/stage"
        shutil.rmtree(stage, ignore_errors=True)
        with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
            # A CMake cache holds the paths of its environment, so only `make setup`, whose
            # environment lasts, can keep one for the next build.
            builds = Path(os.environ.get("SBENCH_BUILD_DIR", scratch))
            jobs = [
                pool.submit(cmake, source, builds / str(index), stage)
                for index, source in enumerate(PROJECTS)
            ]
            for job in jobs:
                job.result()
        self.take_generated_modules(stage / SITE_PACKAGES / "sbench_ros")
        if self.editable_mode:
            self.link_shared_folders(stage)
        self.take_data(stage)

    def take_generated_modules(self, generated: Path) -> None:
        """Put them beside the code: in an editable install, the source folder is the package."""
        package = (ROOT if self.editable_mode else Path(self.build_lib)) / "sbench_ros"
        for folder in ("msg", "srv", "action"):
            shutil.rmtree(package / folder, ignore_errors=True)
        for path in files_under(generated, "*.so", "*/*.py"):
            target = package / path.relative_to(generated)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)  # Overwriting a loaded library crashes its users.
            shutil.copy(path, target)
        shutil.rmtree(generated)

    def link_shared_folders(self, stage: Path) -> None:
        """Link them into the environment directly, since a wheel cannot hold a link."""
        share = Path(sys.prefix, SHARE)
        for folder in ("launch", "config", "examples"):
            shutil.rmtree(stage / SHARE / folder, ignore_errors=True)
        # `ros2 launch` does not search a linked folder, so launch files are linked one by one.
        shutil.rmtree(share / "launch", ignore_errors=True)
        (share / "launch").mkdir(parents=True)
        for source in (ROOT / "config", ROOT / "examples", *files_under(ROOT, "launch/*")):
            link = share / source.relative_to(ROOT)
            if link.is_symlink():
                link.unlink()
            if not link.exists():
                link.symlink_to(source)

    def take_data(self, stage: Path) -> None:
        """Ship libraries, programs, stand-ins and share/ to the prefix, as the ROS wheels do."""
        files = files_under(
            stage,
            "lib/*.so",
            "lib/sbench_ros/*",
            f"{SITE_PACKAGES}/*_msgs/**/*",
            "share/**/*",
        )
        self.distribution.data_files = [
            (str(path.parent.relative_to(stage)), [str(path.relative_to(ROOT))])
            for path in files
            if path.suffix != ".cmake"  # They describe headers, which are not shipped.
        ]

    def get_outputs(self) -> list[str]:
        return []

    def get_output_mapping(self) -> dict[str, str]:
        return {}


class DistributionWithData(Distribution):
    """Has data files, although they are not known until BuildInterfaces has run."""

    def has_data_files(self) -> bool:
        return True

    has_data = has_data_files  # The name that setuptools asks by for an editable wheel.


setup(
    version=ElementTree.parse(ROOT / "package.xml").findtext("version"),
    distclass=DistributionWithData,
    ext_modules=[Extension("sbench_ros._interfaces", sources=[])],
    cmdclass={"build_ext": BuildInterfaces},
)
