"""Talks to a running service."""

import json
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, Request

from kafkasim.errors import InputError

TIMEOUT_SECONDS = 30


def call(
    url: str, token: str | None, path: str, expecting: str, body: object = None
) -> dict[str, Any]:
    """GET, or POST a body. A real answer has the field `expecting`. Raises InputError."""
    url = _base(url)
    headers = {"Content-Type": "application/json"}
    headers |= {"Authorization": f"Bearer {token}"} if token else {}
    request = Request(url + path, None if body is None else json.dumps(body).encode(), headers)
    # Only these handlers: no proxies, and no redirect that could take the token elsewhere.
    opener = OpenerDirector()
    opener.add_handler(HTTPHandler())
    opener.add_handler(HTTPSHandler())
    stranger = InputError(f"what answers at {url} is not a kafkasim service")
    try:
        with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
            status, answer = response.status, json.load(response)
    except OSError as error:
        cause = getattr(error, "reason", error)
        raise InputError(
            f"no service answers at {url} ({getattr(cause, 'strerror', None) or cause});"
            " start one with `kafkasim serve`, or give its --url"
        ) from None
    except (HTTPException, ValueError):
        raise stranger from None
    if status == 401:
        problem = "refused the token" if token else "needs a token"
        raise InputError(f"the service at {url} {problem}; give --token or set KAFKASIM_TOKEN")
    if not isinstance(answer, dict) or status == 404:
        raise stranger
    if status >= 400 and "detail" in answer:
        raise (RuntimeError if status >= 500 else InputError)(str(answer["detail"]))
    if expecting not in answer:
        raise stranger
    return answer


def _base(url: str) -> str:
    full = url if "://" in url else f"http://{url}"
    try:
        parts = urlsplit(full)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not full.isascii() or " " in full:
        raise InputError(f"--url: {url!r} is not an address such as http://127.0.0.1:8080")
    return full.rstrip("/")
