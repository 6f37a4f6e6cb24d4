"""The subprocess behind a Cluster: `kafkasim serve`, which ends when its parent does."""

import json
import os
import sys
import threading
from queue import SimpleQueue

from kafkasim import heap


def _listen_to_parent(orders: "SimpleQueue[str]") -> None:
    if arguments := sys.stdin.readline():
        orders.put(arguments)
        os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _run() -> None:
    orders: SimpleQueue[str] = SimpleQueue()
    threading.Thread(target=_listen_to_parent, args=[orders], daemon=True).start()
    with heap.building():
        import kafkasim.gateway.gateway
        import kafkasim.spec.loader  # noqa: F401
        from kafkasim.cli import main
        from kafkasim.service import server
        from kafkasim.spec.actions.base import Fault
        from kafkasim.spec.actions.catalog import ACTIONS

    # The parent needs these to choose a route, and would be slow to import them.
    print(*(name for name, kind in ACTIONS.items() if issubclass(kind, Fault)), flush=True)
    if orders.empty():  # A spare has time for this too.
        server.import_routes()
    sys.argv[1:] = json.loads(orders.get())
    main()


if __name__ == "__main__":
    _run()
