"""A network namespace for each node, on one bridge inside the sandbox."""

import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count

from fidelity.sandbox import WORK

HOSTS = WORK / "hosts"
_PREFIX = "10.77.0."


class Network:
    def __init__(self, nodes: Iterable[str]) -> None:
        self._numbers = {node: number for number, node in enumerate(nodes, 2)}
        self._cuts = count()
        # The bridge's own address is the observer's, which no fault cuts.
        _ip("link set lo up", "link add hub type bridge", f"addr add {_PREFIX}1/24 dev hub")
        _ip("link set hub up")
        for node, number in self._numbers.items():
            _ip(
                f"netns add n{number}",
                f"link add v{number} type veth peer name eth0 netns n{number}",
                f"link set v{number} master hub up",
            )
            own = f"addr add {self.address(node)}/24 dev eth0"
            _ip("link set lo up", own, "link set eth0 up", inside=self.enter(node))
        hostname = subprocess.check_output(["uname", "-n"], text=True).strip()
        HOSTS.write_text(f"127.0.0.1 localhost {hostname}\n")

    def address(self, node: str) -> str:
        return f"{_PREFIX}{self._numbers[node]}"

    def enter(self, node: str) -> list[str]:
        """What to put before a command to run it on that node."""
        return ["nsenter", f"--net=/run/netns/n{self._numbers[node]}"]

    def cut(self, links: Iterable[tuple[str, str]]) -> Callable[[], None]:
        """Drops what each first node sends to the second. Returns what mends the links."""
        table = f"table ip cut{next(self._cuts)}"
        senders = defaultdict(set)
        for sender, receiver in links:
            senders[receiver].add(self.address(sender))
        # On arrival, because a sender's kernel tells the program of a drop on the way out.
        for receiver, addresses in senders.items():
            rule = f"ip saddr {{ {', '.join(addresses)} }} drop"
            chain = f"chain arriving {{ type filter hook input priority 0; {rule}; }}"
            self._nft(receiver, f"{table} {{ {chain}; }}")

        def mend() -> None:
            for receiver in senders:
                self._nft(receiver, f"delete {table}")

        return mend

    def _nft(self, node: str, command: str) -> None:
        subprocess.run([*self.enter(node), "nft", command], check=True)


def _ip(*commands: str, inside: Iterable[str] = ()) -> None:
    subprocess.run([*inside, "ip", "-batch", "-"], input="\n".join(commands), text=True, check=True)
