"""Compiles the hot paths with mypyc, when HATCH_BUILD_HOOKS_ENABLE=true is set for an install.

pyproject.toml lists the modules, and kafkasim/compiled.py loads the result.
"""

import os
import runpy
import shutil
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Not imported: that would run the package, which is not installed yet.
LOADER = runpy.run_path(str(Path(__file__).parent / "kafkasim" / "compiled.py"))
PACKAGES = ("kafkasim", "actors/kafkasim_actors", "protocol/kafkasim_protocol")
# `make lint` judges the types. Here libraries are left unread, so their versions cannot matter.
MYPY_OPTIONS = (
    "--config-file=",
    "--follow-imports=silent",
    "--no-site-packages",
    "--ignore-missing-imports",
)


class MypycHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        work = Path(self._scratch.name)
        if not can_compile(work):
            self.app.display_warning("No C compiler, or no Python.h: kafkasim stays plain Python.")
            return
        built, home = work / "built", f"kafkasim/{LOADER['FOLDER']}"
        build(self.config["modules"], work, built)
        if version == "editable":
            shutil.rmtree(home, ignore_errors=True)
            shutil.move(built, home)
        else:
            build_data["force_include"][str(built)] = home
            build_data.update(infer_tag=True, pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def can_compile(work: Path) -> bool:
    from setuptools.errors import CCompilerError, ExecError, PlatformError

    probe = work / "probe.c"
    probe.write_text("#include <Python.h>\n")
    try:
        _compiler().compile([str(probe)], str(work))
    except (CCompilerError, ExecError, PlatformError, OSError):
        return False
    return True


def build(patterns: list[str], work: Path, built: Path) -> None:
    """Runs in the project's root. The manifest is written last, so half a build is never used."""
    from mypyc.build import mypycify

    # First, so that an edit during the build makes it stale.
    fingerprint = LOADER["fingerprint"](PACKAGES)
    extensions = mypycify(
        [*MYPY_OPTIONS, f"--cache-dir={work / 'mypy'}", *sources(patterns)],
        opt_level="2",
        debug_level="0",
        multi_file=True,
        target_dir=str(work / "c"),
        group_name="kafkasim",
    )
    compiler = _compiler()

    def compile_one(extension: Any, source: str) -> Any:
        # A warning from a newer compiler is no reason to fail an install.
        flags = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
        if compiler.compiler_type == "unix":
            flags.append("-fvisibility=hidden")  # Calls between modules then go by no table.
        return compiler.compile(
            [source], str(work), include_dirs=extension.include_dirs, extra_postargs=flags
        )[0]

    # setuptools would take one extension's files in turn, and nearly all the code is in one.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [[pool.submit(compile_one, each, c) for c in each.sources] for each in extensions]
        for extension, objects in zip(extensions, jobs, strict=True):
            target = built / (extension.name.replace(".", "/") + EXTENSION_SUFFIXES[0])
            compiler.link_shared_object([job.result() for job in objects], str(target))
    names = [extension.name for extension in extensions]
    (built / LOADER["MANIFEST"]).write_text("\n".join([fingerprint, *names, ""]))


def sources(patterns: list[str]) -> list[str]:
    found: list[Path] = []
    for pattern in patterns:
        if not (paths := sorted(Path().glob(pattern))):
            raise FileNotFoundError(f"pyproject.toml: no module to compile at {pattern}")
        found += paths
    return [str(path) for path in found if path.name != "__init__.py"]


def _compiler() -> Any:
    from mypyc.build import import_distutils

    ccompiler, settings = import_distutils()
    compiler = ccompiler.new_compiler()
    settings.customize_compiler(compiler)
    compiler.add_include_dir(sysconfig.get_path("include"))
    return compiler
