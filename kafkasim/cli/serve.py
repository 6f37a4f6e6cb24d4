"""kafkasim serve"""

import json
import os
import signal
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kafkasim.cli.options import (
    MetricLabels,
    Overrides,
    ScenarioSource,
    Seed,
    TlsCert,
    TlsClientCa,
    TlsKey,
    Token,
    Users,
    UsersFile,
)
from kafkasim.cli.output import Status
from kafkasim.errors import InputError, escape

if TYPE_CHECKING:
    from kafkasim.gateway.listener import Listener
    from kafkasim.gateway.security import ListenerSpec
    from kafkasim.service.service import Service
    from kafkasim.spec.scenario import Scenario


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


def serve(
    scenario: ScenarioSource = "demo",
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free one.")
    ] = 8080,
    kafka_port: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=65535,
            help="Let Kafka clients connect: a port for each broker, from N up. 0 picks free ones.",
        ),
    ] = None,
    advertised_host: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Where Kafka clients are told that the brokers are."),
    ] = None,
    user: Users = None,
    users_file: UsersFile = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    tls_client_ca: TlsClientCa = None,
    listener: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PROTOCOL:N",
            help="More Kafka ports, from N up, as in PLAINTEXT:9192. Repeatable.",
        ),
    ] = None,
    speed: Annotated[
        str, typer.Option(metavar="X", help="Simulated seconds in a real second, 0.01 to 1000.")
    ] = "1",
    paused: Annotated[bool, typer.Option("--paused", help="Start with the clock stopped.")] = False,
    fast_timers: Annotated[
        bool, typer.Option("--fast-timers", help="Make a failover take about a second.")
    ] = False,
    chaos: Annotated[
        bool, typer.Option("--chaos", help="Inject safe random faults, one at a time, for ever.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Once ready, print the addresses as one line of JSON.")
    ] = False,
    seed: Seed = None,
    overrides: Overrides = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Accept this name in Host headers. Repeatable."),
    ] = None,
    token: Token = None,
    labels: MetricLabels = "plain",
    log_level: Annotated[
        LogLevel, typer.Option(case_sensitive=False, help="debug adds retention and compaction.")
    ] = LogLevel.INFO,
) -> None:
    """Run a scenario live, with an HTTP API and metrics."""
    _prepare_signals()

    from contextlib import closing
    from functools import partial
    from ipaddress import ip_address

    from kafkasim import heap
    from kafkasim.addresses import reachable, with_port

    with heap.building():
        from kafkasim.gateway import security
        from kafkasim.logs import EventLogger, log, logging_to_stderr
        from kafkasim.service import server
        from kafkasim.service.access import Access
        from kafkasim.service.chaos import Chaos
        from kafkasim.service.pacer import read_speed
        from kafkasim.spec.fast_timers import with_fast_timers
        from kafkasim.spec.loader import scenario_loader

        if kafka_port is None:  # Kafka's clients need not wait for this.
            server.import_routes()

    try:
        pace = read_speed(speed)
    except ValueError as error:
        raise InputError(f"--speed: {error}") from None
    for_kafka = {
        "--advertised-host": advertised_host,
        "--user": user or None,
        "--users-file": users_file,
        "--tls-cert": tls_cert,
        "--listener": listener or None,
    }
    for option, value in for_kafka.items():
        if value is not None and kafka_port is None:
            raise InputError(f"{option}: has no effect without --kafka-port")
    given = security.Security(
        security.read_users(user or (), users_file),
        security.read_tls(tls_cert, tls_key, tls_client_ca),
    )
    specs = []
    if kafka_port is not None:
        specs = security.read_listeners(security.ListenerSpec(given, kafka_port), listener or ())
    read = scenario_loader(scenario)
    load = partial(with_fast_timers, read) if fast_timers else read
    loaded = load(overrides=overrides or (), seed=seed)
    with closing(server.listen(host, port)) as http, logging_to_stderr(log_level):
        address, port = http.getsockname()[:2]
        with heap.building():
            service, listeners = _boot(loaded, pace, paused, address, specs, advertised_host)
        service.labels = labels
        if chaos:
            Chaos(service)
        service.feed.listeners.append(events := EventLogger())
        if not token and not ip_address(address).is_loopback:
            log.warning(f"Anyone who can reach {host} can change the simulation; see --token.")
        url = f"http://{with_port(reachable(address), port)}"
        servers = {
            each.security.protocol: ",".join(each.directory.addresses.values())
            for each in listeners
        }
        ready = _as_json(url, servers) if as_json else _as_text(loaded.name, url, servers)
        if not ip_address(address).is_loopback and any(e.security.is_open for e in listeners):
            log.warning(f"Anyone who can reach {host} can use the Kafka ports, with no token.")
        access = Access.on(host, address, allow_host or (), token)
        server.serve(service, http, access, lambda: print(ready, flush=True))
        events.flush()
        raise typer.Exit(_end(service))


def _boot(
    scenario: "Scenario",
    speed: float,
    paused: bool,
    address: str,
    listeners: "list[ListenerSpec]",
    advertised_host: str | None,
) -> "tuple[Service, list[Listener]]":
    from kafkasim.engine import Engine
    from kafkasim.service.service import Service

    if not listeners:
        return Service(Engine(scenario, watched=True), speed, paused), []
    from kafkasim.gateway.gateway import Gateway, boot_on_wall_clock

    service = Service(boot_on_wall_clock(scenario), speed, paused)
    return service, Gateway(service, address, listeners, advertised_host).listeners


def _as_json(url: str, servers: dict[str, str]) -> str:
    protocol, first = next(iter(servers.items()), (None, None))
    ready = {"url": url, "bootstrap_servers": first, "security_protocol": protocol}
    return json.dumps({**ready, "listeners": servers})


def _as_text(name: str, url: str, servers: dict[str, str]) -> str:
    lines = [escape(f"Serving {name} at {url}")]
    for protocol, addresses in servers.items():
        security = "" if protocol == "PLAINTEXT" else f"security.protocol={protocol} "
        lines.append(f"Kafka clients: {security}bootstrap.servers={addresses}")
    return "\n".join(lines)


def _end(service: "Service") -> Status:
    from kafkasim.logs import log

    failure, scenario = service.failure, service.engine.scenario
    if failure and not isinstance(failure, InputError):
        cause = failure.__cause__ or failure
        log.error(f"Stopped by a bug in kafkasim: {failure}", seed=scenario.seed, exc_info=cause)
        return Status.BROKEN
    service.engine.close()
    now = service.pacer.to_data()["time"]
    if failure:
        log.error(f"{scenario.name}: {failure}.", at=now)
        return Status.BAD_INPUT
    log.info("Stopped.", at=now)
    return Status.FINE


def _prepare_signals() -> None:
    # Until the server takes these over, there is nothing to wind down.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(Status.FINE))
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # A client may hang up at any moment.
