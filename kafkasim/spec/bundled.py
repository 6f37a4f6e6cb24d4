"""The scenarios that ship with kafkasim."""

from importlib.resources import files

from kafkasim.errors import InputError, suggestion

_FOLDER = files("kafkasim") / "scenarios"


def bundled_scenarios() -> list[str]:
    """Their names, sorted."""
    found = (entry.name for entry in _FOLDER.iterdir())
    return sorted(name.removesuffix(".yaml") for name in found if name.endswith(".yaml"))


def bundled_text(name: str) -> str:
    """The YAML of one. Raises InputError."""
    names = bundled_scenarios()
    if name not in names:
        raise InputError(f"no bundled scenario is called {name}{suggestion(name, names)}")
    return (_FOLDER / f"{name}.yaml").read_text(encoding="utf-8")
