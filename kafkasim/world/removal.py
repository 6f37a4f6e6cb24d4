"""Takes a broker out of the cluster: moves its replicas away, stops it, and unregisters it."""

from collections.abc import Callable
from functools import partial

import anyio

from kafkasim.errors import InputError
from kafkasim.spec.actions.cluster_changes import RemoveBroker
from kafkasim.world.world import Done, World
from kafkasim_actors.apps.admin import drain_broker
from kafkasim_actors.apps.reassigner import Reassigner
from kafkasim_actors.clients.admin import AdminClient
from kafkasim_protocol.messages.unregister_broker import UnregisterBrokerRequest
from kafkasim_protocol.metadata.records import PartitionRecord

_LOOK_AGAIN_AFTER_S = 1


def check_removal(world: World, broker: int) -> None:
    """Raises InputError if too few brokers would be left."""
    if broker in world.leaving:
        raise InputError(f"id: broker {broker} is being removed already")
    needed = max((len(s.replicas) - len(s.removing) for s in _held(world, broker)), default=1)
    if needed > (left := len(_staying(world, broker))):
        raise InputError(
            f"id: INVALID_REPLICATION_FACTOR: without broker {broker}, {left}"
            f" would be left, and the cluster needs {needed}"
        )


class Removal:
    """Kafka places new replicas on a broker until it is unregistered, even while it is fenced.

    So before each step this looks again for replicas, and moves any that it finds.
    """

    def __init__(
        self,
        world: World,
        change: RemoveBroker,
        reassigner: Reassigner,
        after_moves: Callable[[], None],
        done: Done,
    ) -> None:
        self._world = world
        self._id = change.id
        self._host = world.brokers[change.id]
        staying = partial(_staying, world, change.id)
        self._drain = partial(drain_broker, change.id, staying, change.throttle, reassigner)
        self._after_moves = after_moves
        self._done = done
        self._stopped = self._unregistered = False

    def start(self) -> None:
        self._world.leaving.add(self._id)
        self._world.admin.submit(self._drain, self._drained, background=True)

    def _drained(self, error: Exception | None) -> None:
        self._after_moves()
        self._go_on(error)

    def _go_on(self, error: Exception | None = None) -> None:
        world, held = self._world, _held(self._world, self._id)
        only_copy = any(set(state.isr) <= {self._id} for state in held)
        if self._stopped and not self._unregistered and (error or only_copy):
            self._stopped = False
            self._host.start()
        if held and not error:
            world.admin.submit(self._drain_later, self._drained, background=True)
        elif error or self._unregistered:
            world.leaving.remove(self._id)
            self._done(error)
        elif not self._stopped:
            self._stopped = True
            self._host.retire(self._go_on)
        else:
            self._unregistered = True
            # Under ZooKeeper its node went with its session.
            requests = [] if world.control_plane.zookeeper else [UnregisterBrokerRequest(self._id)]
            world.remove(self._host, partial(world.administer, requests, self._go_on))

    async def _drain_later(self, admin: AdminClient) -> None:
        await anyio.sleep(_LOOK_AGAIN_AFTER_S)  # The brokers' metadata is behind the controller's.
        await self._drain(admin)


def _held(world: World, broker: int) -> list[PartitionRecord]:
    states = world.committed.metadata.partitions.values()
    return [state for state in states if broker in state.replicas]


def _staying(world: World, broker: int) -> dict[int, str | None]:
    going = {broker, *world.leaving}
    return {b: host.info.rack for b, host in world.brokers.items() if b not in going}
