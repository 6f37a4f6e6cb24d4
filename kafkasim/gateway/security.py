"""Who may connect, and how: users, certificates and listeners, as given to `serve`.

No message from here holds a password, or any part of a line that may be one.
"""

import re
import ssl
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, NoReturn

from kafkasim.errors import InputError

PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
MAX_USERS_BYTES = 1 << 20
LAST_PORT = 65535


@dataclass(frozen=True)
class Security:
    users: Mapping[str, str] = field(default_factory=dict, repr=False)  # With their passwords.
    tls: ssl.SSLContext | None = None

    @property
    def protocol(self) -> str:
        """Kafka's security.protocol."""
        return ("SASL_" if self.users else "") + ("SSL" if self.tls else "PLAINTEXT")

    @property
    def is_open(self) -> bool:
        """Whether a client needs neither a password nor a certificate."""
        return not (self.users or (self.tls and self.tls.verify_mode == ssl.CERT_REQUIRED))


class ListenerSpec(NamedTuple):
    security: Security
    first_port: int


def read_users(given: Sequence[str], file: str | None) -> dict[str, str]:
    entries = [("--user", entry) for entry in given]
    if file is not None:
        entries += _lines(file)
    users: dict[str, str] = {}
    for place, entry in entries:
        name, equals, password = map(_unquoted, entry.partition("="))
        if not (name and equals and password) or "\0" in entry:
            raise InputError(f"{place}: must be NAME=PASSWORD, with neither empty")
        if name in users:
            raise InputError(f"{place}: names a user a second time")
        users[name] = password
    return users


def read_tls(cert: str | None, key: str | None, client_ca: str | None) -> ssl.SSLContext | None:
    files = {"--tls-cert": cert, "--tls-key": key, "--tls-client-ca": client_ca}
    for option, path in files.items():
        if path is not None and cert is None:
            raise InputError(f"{option}: has no effect without --tls-cert")
        if path is not None:
            _start_of(option, path, 1)  # OpenSSL would not say which file it cannot read.
    if cert is None:
        return None
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(cert, key, password=_refuse_encrypted_key)
    except ssl.SSLError as error:
        if error.reason == "KEY_VALUES_MISMATCH":
            raise InputError("--tls-key: is not the key of this certificate") from None
        problem = "must be a PEM certificate, with its PEM key in the same file or in --tls-key"
        raise InputError(f"--tls-cert: {problem}") from None
    if client_ca is not None:
        context.verify_mode = ssl.CERT_REQUIRED  # Kafka's ssl.client.auth=required.
        try:
            context.load_verify_locations(client_ca)
        except ssl.SSLError:
            raise InputError("--tls-client-ca: holds no PEM certificate") from None
    return context


def read_listeners(main: ListenerSpec, others: Iterable[str]) -> list[ListenerSpec]:
    """The main listener asks for all that was given. Each other one takes the part it names."""
    listeners, given = [main], main.security
    for text in others:
        protocol, _, port = (part.strip() for part in text.upper().partition(":"))
        if protocol not in PROTOCOLS or not re.fullmatch("[0-9]{0,5}", port):
            raise InputError(f"--listener: must be one of {', '.join(PROTOCOLS)}, then :PORT")
        if int(port or 0) > LAST_PORT:
            raise InputError(f"--listener: a port is at most {LAST_PORT}")
        security = Security(
            given.users if "SASL" in protocol else {}, given.tls if "SSL" in protocol else None
        )
        if security.protocol != protocol:
            lacking = "users" if "SASL" in protocol and not given.users else "a certificate"
            raise InputError(f"--listener: {protocol} needs {lacking}")
        if any(listener.security.protocol == protocol for listener in listeners):
            raise InputError(f"--listener: there is a {protocol} listener already")
        listeners.append(ListenerSpec(security, int(port or 0)))
    return listeners


def _lines(path: str) -> Iterator[tuple[str, str]]:
    raw = _start_of("--users-file", path, MAX_USERS_BYTES + 1)
    if len(raw) > MAX_USERS_BYTES:
        raise InputError(f"--users-file: is larger than {MAX_USERS_BYTES >> 20} MiB")
    try:
        lines = re.split(r"\r\n?|\n", raw.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError("--users-file: is not UTF-8 text") from None
    kept = {n: line for n, line in enumerate(lines, 1) if line.strip()[:1] not in ("", "#")}
    if not kept:  # The ports would be open to all.
        raise InputError("--users-file: names no user")
    return ((f"--users-file: line {number}", line) for number, line in kept.items())


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


def _start_of(option: str, path: str, size: int) -> bytes:
    try:
        with Path(path).open("rb") as file:
            return file.read(size)
    except OSError as error:  # Without the path, in case a secret was given in its place.
        raise InputError(f"{option}: cannot read the file: {error.strerror}") from None


def _refuse_encrypted_key() -> NoReturn:
    raise InputError("--tls-key: is encrypted; `openssl pkey -in KEY -out PLAIN` decrypts it")
