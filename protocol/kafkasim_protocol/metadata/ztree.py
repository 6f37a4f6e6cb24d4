"""ZooKeeper's tree of versioned nodes."""

from collections.abc import Iterator
from typing import Any

from kafkasim_protocol.messages.zookeeper import Znode


def parent_of(path: str) -> str:
    return path.rpartition("/")[0] or "/"


class Tree:
    def __init__(self, nodes: dict[str, Znode]) -> None:
        nodes.setdefault("/", Znode("/", data=None, version=0, created_zxid=0, owner=0))
        self.nodes = nodes
        self._children: dict[str, dict[str, None]] = {path: {} for path in nodes}
        for path in nodes:
            if path != "/":
                self._children[parent_of(path)][path] = None

    def data(self, path: str) -> Any:
        return self.nodes[path].data if path in self.nodes else None

    def version(self, path: str) -> int:
        return self.nodes[path].version if path in self.nodes else -1

    def children(self, path: str) -> list[str]:
        return list(self._children.get(path, ()))

    def walk(self, path: str) -> Iterator[Znode]:
        """A node, and then all below it."""
        if path in self.nodes:
            yield self.nodes[path]
            for child in self._children[path]:
                yield from self.walk(child)

    def put(self, path: str, data: Any, zxid: int, owner: int = 0) -> list[str]:
        """Returns the paths whose watches this sets off."""
        if old := self.nodes.get(path):
            self.nodes[path] = old._replace(data=data, version=old.version + 1)
            return [path]
        parent = parent_of(path)
        touched = [] if parent in self.nodes else self.put(parent, None, zxid)
        self.nodes[path] = Znode(path, data, version=0, created_zxid=zxid, owner=owner)
        self._children[parent][path] = None
        self._children[path] = {}
        return [*touched, parent, path]

    def delete(self, path: str) -> list[str]:
        """Returns the paths whose watches this sets off."""
        gone = [node.path for node in self.walk(path)]
        for each in gone:
            del self.nodes[each], self._children[each]
        if gone:
            del self._children[parent_of(path)][path]
        return [*gone, parent_of(path)] if gone else []
