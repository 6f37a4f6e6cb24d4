"""One release of Kafka from Maven Central, with the harness's Java programs built against it."""

import hashlib
import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from fidelity import HarnessError
from fidelity.sandbox import ROOT, require_programs

KRAFT = "4.1.1"
ZOOKEEPER = "3.9.1"
TOOLS = ROOT / ".tools"
_SOURCES = Path(__file__).with_name("java")
# Many short-lived JVMs share few processors.
_SMALL_JVM = (
    "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData -Xshare:auto "
    "-Xms64m -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote "
    "-Dorg.slf4j.simpleLogger.showDateTime=true -Dorg.slf4j.simpleLogger.showThreadName=false "
    "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSSXXX "
    "-Dorg.slf4j.simpleLogger.showShortLogName=true"
)


@dataclass(frozen=True)
class Release:
    version: str

    @property
    def _jars(self) -> Path:
        return TOOLS / f"kafka-{self.version}"

    @property
    def _harness(self) -> Path:
        sources = b"".join(path.read_bytes() for path in sorted(_SOURCES.glob("*.java")))
        return TOOLS / f"harness-{self.version}-{hashlib.sha256(sources).hexdigest()[:8]}.jar"

    @property
    def class_archive(self) -> Path:
        """Classes already parsed and verified, which makes a restart much quicker."""
        return self._harness.with_suffix(".jsa")

    @property
    def _class_list(self) -> Path:
        return self._harness.with_suffix(".classes")

    def install(self) -> None:
        require_programs()
        if self._harness.exists():
            return
        _build(
            *("mvn", "--batch-mode", "--quiet", "--file", _SOURCES / "pom.xml"),
            "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
            *(f"-Dkafka.version={self.version}", f"-DoutputDirectory={self._jars}"),
        )
        with TemporaryDirectory() as classes:
            sources = _SOURCES.glob("*.java")
            _build("javac", "-proc:none", "-cp", self._jars / "*", "-d", classes, *sources)
            _build("jar", "--create", "--file", self._harness, "-C", classes, ".")

    def archive_classes(self, names: list[str]) -> None:
        self._class_list.write_text("\n".join(names) + "\n")
        _build(*self.java(), "-Xshare:dump", f"-XX:SharedClassListFile={self._class_list}")

    def java(self) -> list[str]:
        path = ":".join(map(str, [self._harness, *sorted(self._jars.glob("*.jar"))]))
        archive = f"-XX:SharedArchiveFile={self.class_archive}"
        return ["java", *_SMALL_JVM.split(), archive, f"-Dclasses={self._class_list}", "-cp", path]


def _build(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise HarnessError(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-2000:]}")
