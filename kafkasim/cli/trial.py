"""kafkasim trial"""

import json
import shlex
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from kafkasim.cli.destination import check_destination, write_to
from kafkasim.cli.options import (
    AsJson,
    Overrides,
    Seed,
    TlsCert,
    TlsClientCa,
    TlsKey,
    Users,
    UsersFile,
)
from kafkasim.cli.output import Status, complain
from kafkasim.errors import InputError, suggestion

if TYPE_CHECKING:
    from kafkasim.trial.trial import Trial

MAX_INSTANCES, MAX_RECORDS = 16, 100_000
_NOT_REPEATED = ("--strike", "--junit", "--logs")


class TakesACommand(TyperCommand):
    """What follows -- is the application's command, and never the scenario."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["options"], ctx.meta["command"] = args[:split], args[split + 1 :]
        return super().parse_args(ctx, args[:split])

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "-- COMMAND..."]


def _option(metavar: str, help: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **more)


def trial(
    context: typer.Context,
    scenario: Annotated[
        str | None,
        typer.Argument(metavar="SCENARIO", help="The cluster. [default: three quick brokers]"),
    ] = None,
    reads: Annotated[str | None, _option("TOPIC", "The topic that it reads.")] = None,
    writes: Annotated[
        list[str] | None, _option("TOPIC", "A topic that it writes. Repeatable.")
    ] = None,
    promise: Annotated[
        str, _option("at-least-once|exactly-once", "What it must keep to.")
    ] = "at-least-once",
    ordered: Annotated[
        bool, typer.Option("--ordered", help="Reordered records break the promise too.")
    ] = False,
    match: Annotated[
        str,
        _option("HOW", "Where an output has the id: key, value, header:H, json:F or regex:R."),
    ] = "key",
    handled: Annotated[
        str | None, _option("FILE", "In place of --writes: where it appends each id it handled.")
    ] = None,
    sent: Annotated[
        str | None, _option("FILE", "In place of --reads: where it appends each id it sent.")
    ] = None,
    input_file: Annotated[
        str | None, _option("FILE", "Feed these JSON lines, each with an id put in.", "--input")
    ] = None,
    template: Annotated[
        str | None, _option("TEXT", "Feed this value, with {id} and {n} filled in.")
    ] = None,
    id_field: Annotated[str, _option("FIELD", "The input's field that gets the id.")] = "id",
    fresh_ids: Annotated[
        bool, typer.Option("--fresh-ids", help="New ids in each run, if it remembers the old.")
    ] = False,
    records: Annotated[
        int | None,
        _option("N", "How many to feed at first. [default: by its pace]", min=12, max=MAX_RECORDS),
    ] = None,
    bad_record: Annotated[
        str | None, _option("TEXT", "A value that it cannot parse, and must get past.")
    ] = None,
    instances: Annotated[int, _option("N", "Run N copies.", min=1, max=MAX_INSTANCES)] = 1,
    strike: Annotated[list[str] | None, _option("NAME", "Only this strike. Repeatable.")] = None,
    outage: Annotated[str, _option("DURATION", "How long writes are refused.")] = "16s",
    patience: Annotated[
        str, _option("DURATION", "How long it may take to start, or go without progress.")
    ] = "30s",
    grace: Annotated[str, _option("DURATION", "From SIGTERM to SIGKILL.")] = "5s",
    kafka_port: Annotated[
        int, _option("N", "Use ports from N up. 0 picks free ones.", min=0, max=65535)
    ] = 0,
    user: Users = None,
    users_file: UsersFile = None,
    tls_cert: TlsCert = None,
    tls_key: TlsKey = None,
    tls_client_ca: TlsClientCa = None,
    logs: Annotated[
        Path | None, _option("DIR", "Keep its output under DIR. [default: the temporary folder]")
    ] = None,
    junit: Annotated[Path | None, _option("FILE", "Write a JUnit report.")] = None,
    seed: Seed = None,
    overrides: Overrides = None,
    as_json: AsJson = False,
) -> None:
    """Run your own application through Kafka's failures, and see if it loses or doubles records."""
    if context.args or not context.meta["command"]:
        raise InputError("put -- before the application's command, as in: -- python billing.py")
    if sys.platform == "win32":
        raise InputError("a trial needs signals and process groups, which Windows lacks; use WSL")

    from kafkasim.cli.render import show
    from kafkasim.cli.trial_results import progress_line, results
    from kafkasim.gateway import security
    from kafkasim.logs import logging_to_stderr
    from kafkasim.trial import inputs, plan
    from kafkasim.trial.cluster import scenario_for
    from kafkasim.trial.junit import junit as as_junit
    from kafkasim.trial.matching import read_match
    from kafkasim.trial.trial import Trial

    topics = plan.read_topics(reads, writes or [], handled, sent)
    about_input = {"--input": input_file, "--template": template, "--bad-record": bad_record}
    for option, value in (about_input | {"--records": records}).items():
        if value is not None and reads is None:
            raise InputError(f"{option}: has no effect without --reads")
    if input_file is not None and template is not None:
        raise InputError("give --input or --template, not both")
    if kafka_port and instances > 1:
        raise InputError("--kafka-port: cannot be shared by several --instances")
    matching = read_match(match)
    if input_file is not None:
        values = inputs.read_lines(input_file, id_field)
    else:
        values = [inputs.read_template(template or inputs.USUAL_TEMPLATE, id_field, "--template")]
    if junit:
        check_destination("--junit", junit, scenario or "-")
    whole = plan.Plan(
        command=tuple(context.meta["command"]),
        scenario=scenario_for(scenario, topics, overrides or (), seed),
        promise=plan.read_promise(promise),
        reads=reads,
        writes=tuple(dict.fromkeys(writes or ())),
        handled=handled,
        sent=sent,
        input=inputs.Input(values, matching.header or "id"),
        match=matching,
        instances=instances,
        ordered=ordered,
        fresh_ids=fresh_ids,
        records=records,
        bad_record=None if bad_record is None else inputs.as_typed(bad_record),
        strikes=tuple(_strike_names(strike or ())),
        patience=plan.read_seconds("--patience", patience),
        grace=plan.read_seconds("--grace", grace),
        outage=plan.read_seconds("--outage", outage),
        kafka_port=kafka_port,
        security=security.Security(
            security.read_users(user or (), users_file),
            security.read_tls(tls_cert, tls_key, tls_client_ca),
        ),
        folder=plan.new_folder(logs),  # Last, so that bad input leaves nothing behind.
    )
    for warning in dict.fromkeys(whole.scenario.warnings):
        complain("warning", warning)
    print("Running it with no faults.", file=sys.stderr)
    attempt = Trial(whole, lambda *news: print(progress_line(*news), file=sys.stderr))
    with logging_to_stderr("warning"):
        _until_a_signal(attempt)
    result = attempt.to_data()
    for run in result["strikes"]:
        run["repeat"] = _repeat(context, run["name"])
    if junit:
        write_to("--junit", junit, as_junit(result))
    if as_json:
        print(json.dumps(result, indent=2))
    elif result["runs"]:
        show(results(result))
    if result["problem"]:
        complain("error", result["problem"])
    raise typer.Exit(_status(result))


def _strike_names(given: Sequence[str]) -> Iterator[str]:
    from kafkasim.trial.strikes import STRIKES
    from kafkasim.trial.trial import NO_FAULTS

    for name in (name.strip().lower() for each in given for name in each.split(",")):
        if name not in (*STRIKES, NO_FAULTS):
            hint = suggestion(name, STRIKES) or f"; they are {', '.join(STRIKES)}"
            raise InputError(f"--strike: there is no strike called {name[:80]}{hint}")
        yield name


def _until_a_signal(attempt: "Trial") -> None:
    import asyncio

    async def carry_out() -> None:
        task = asyncio.ensure_future(attempt.carry_out())
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        await task

    signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # The application hangs up at any moment.
    asyncio.run(carry_out())


def _repeat(context: typer.Context, strike: str) -> str:
    """The command that was given, for one strike. It shows no password."""
    words, kept = iter(context.meta["options"]), []
    for word in words:
        option, equals, value = word.partition("=")
        if option in (*_NOT_REPEATED, "--user"):
            value = value if equals else next(words, "")
            kept += ["--user", f"{value.partition('=')[0]}=..."] if option == "--user" else []
        elif word != "--json":
            kept.append(word)
    return shlex.join(
        ["kafkasim", "trial", *kept, "--strike", strike, "--", *context.meta["command"]]
    )


def _status(result: dict[str, Any]) -> Status:
    if result["violations"]:
        return Status.BROKEN
    if result["stopped"]:
        return Status.INTERRUPTED
    if result["failures"]:
        return Status.EXPECTATION_FAILED
    return Status.BAD_INPUT if result["problem"] else Status.FINE
