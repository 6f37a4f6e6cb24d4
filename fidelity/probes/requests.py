"""Runs the script of requests on real Kafka and on kafkasim."""

import signal

from fidelity import HarnessError
from fidelity.cluster import Cluster
from fidelity.network import Network
from fidelity.probes import recordings, script
from fidelity.probes.recordings import Finding
from fidelity.probes.session import Session
from fidelity.release import KRAFT, Release
from fidelity.sandbox import sandboxed
from kafkasim import testing
from kafkasim.spec.loader import load_scenario
from kafkasim_protocol.names import broker_name


def record(release: Release) -> None:
    recordings.save("requests", release.version, sandboxed(_on_real_kafka, release))


def compare(kafka: str = KRAFT) -> list[Finding]:
    real, session = recordings.load("requests", kafka), _on_kafkasim()
    if real["script"] != session.fingerprint:
        raise HarnessError(f"the script has changed; run {recordings.command('requests', kafka)}")
    return [
        Finding(label, real[label], answer, session.causes[label])
        for label, answer in session.answers.items()
    ]


def _on_real_kafka(release: Release) -> dict[str, str]:
    spec = load_scenario(script.SCENARIO).cluster
    cluster = Cluster(spec, release, Network(spec.inventory(()).nodes))
    cluster.boot()
    addresses = {number: cluster.address(node.name) for number, node in cluster.brokers.items()}
    session = Session(addresses, lambda number: cluster.brokers[number].end(signal.SIGTERM))
    script.run(session)
    return {"script": session.fingerprint} | session.answers


def _on_kafkasim() -> Session:
    with testing.Cluster(script.SCENARIO) as cluster:
        endpoints = (server.split(":") for server in cluster.bootstrap_servers.split(","))
        addresses = {n: (host, int(port)) for n, (host, port) in enumerate(endpoints, 1)}
        session = Session(addresses, lambda number: cluster.apply("stop", broker_name(number)))
        script.run(session)
        if violations := cluster.report()["violations"]:
            raise HarnessError(f"the script broke an invariant of kafkasim's: {violations}")
    return session
