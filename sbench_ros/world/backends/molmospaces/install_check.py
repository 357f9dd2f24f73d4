"""Checks, without importing them, that the packages are the ones that we know."""

from importlib import metadata

from sbench_ros.core.errors import InputError

VERSION = "0.2.9"
REMEDY = "In the checkout, run `make molmospaces` or `pip install '.[molmospaces]'`."


def check_install() -> None:
    """Raise `InputError` unless MolmoSpaces and MuJoCo are installed in the pinned versions."""
    molmo, mujoco = _version("molmo-spaces"), _version("mujoco")
    if molmo != VERSION:
        raise InputError(
            f"the molmospaces world needs molmo-spaces {VERSION}, {_found(molmo)}. {REMEDY}"
        )
    if not mujoco.startswith("3.5."):
        raise InputError(
            f"the molmospaces world needs MuJoCo 3.5.x, {_found(mujoco)}. "
            "Run `pip install 'mujoco~=3.5.0'`."
        )


def incomplete(error: ImportError) -> InputError:
    return InputError(f"molmo-spaces is installed but cannot be imported: {error}. {REMEDY}")


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return ""


def _found(version: str) -> str:
    return f"but {version} is installed" if version else "which is not installed"
