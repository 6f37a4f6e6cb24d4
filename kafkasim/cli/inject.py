"""kafkasim inject"""

import json
from typing import Annotated, Any

import typer

from kafkasim.cli.options import DEFAULT_URL, AsJson, Token, Url
from kafkasim.cli.output import complain
from kafkasim.errors import InputError, escape


def inject(
    action: Annotated[
        str, typer.Argument(metavar="ACTION", help="A fault or a change, as in a timeline.")
    ],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TARGET] [FIELD=VALUE]...", help="Its target and other fields."),
    ] = None,
    url: Url = DEFAULT_URL,
    token: Token = None,
    as_json: AsJson = False,
) -> None:
    """Apply a fault or a change to a running service.

    \b
    kafkasim inject crash leader:orders/0 duration=30s
    kafkasim inject isolate broker-1 'from=[broker-2,broker-3]'
    kafkasim inject set_config topic=orders config.retention.ms=1000
    kafkasim inject heal
    """
    from kafkasim.cli.client import call
    from kafkasim.cli.render import seconds
    from kafkasim.cli.tables import targets
    from kafkasim.spec.actions.base import Fault
    from kafkasim.spec.actions.catalog import ACTIONS
    from kafkasim.spec.loader import parse_action

    body = read_words(action, words or [])
    # Parsing an unknown action raises the error that suggests a known one.
    kind = ACTIONS.get(action) or type(parse_action(body, tick=10**9))
    if issubclass(kind, Fault):
        answer = call(url, token, "/api/faults", "since", body)
        until = "healed" if answer["until"] is None else seconds(answer["until"])
        line = (
            f"Fault {answer['id']}: {answer['action']} on {targets(answer)},"
            f" from {seconds(answer['since'])} until {until}."
        )
    else:
        answer = call(url, token, "/api/changes", "status", body)
        waiting = ", until more simulated time has passed" if answer["status"] == "pending" else ""
        line = f"{answer['action']}: {answer['status']}{waiting}."
    for warning in answer.get("warnings", ()):
        complain("warning", warning)
    print(json.dumps(answer, indent=2) if as_json else escape(line))


def read_words(action: str, words: list[str]) -> dict[str, Any]:
    from kafkasim.spec.loader import parse_value

    if words and "=" not in words[0]:
        words = [f"target={words[0]}", *words[1:]]
    body: dict[str, Any] = {"action": action}
    for word in words:
        path, equals, written = word.partition("=")
        if not equals or not path:
            raise InputError(f"{word}: must be FIELD=VALUE; several targets go in a list, as [a,b]")
        # Settings have dots in their names, and nothing else nests.
        name, dot, setting = path.partition(".")
        holder, key = (body.setdefault(name, {}), setting) if dot else (body, name)
        if not isinstance(holder, dict) or key in holder:
            raise InputError(f"{path}: is given more than once")
        try:
            # A record is text, even if it looks like JSON.
            holder[key] = written if path in ("key", "value", "note") else parse_value(written)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return body
