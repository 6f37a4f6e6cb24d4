"""What each fault does to real nodes. Registering one here is all that makes it playable."""

import shutil
import signal
import subprocess
from functools import partial, singledispatch
from pathlib import Path

from fidelity.delay import Slowness
from fidelity.process import Node
from fidelity.stage import Stage, Undo
from kafkasim.spec.actions import faults
from kafkasim.spec.actions.base import Fault
from kafkasim_actors.kernel.time import SECOND


@singledispatch
def impose(fault: Fault, stage: Stage, nodes: list[Node]) -> list[Undo]:
    raise TypeError(f"nothing imposes {fault.action}")


@impose.register
def _crash(fault: faults.Crash, stage: Stage, nodes: list[Node]) -> list[Undo]:
    return _hold_down(fault, nodes, signal.SIGKILL)


@impose.register
def _stop(fault: faults.Stop, stage: Stage, nodes: list[Node]) -> list[Undo]:
    return _hold_down(fault, nodes, signal.SIGTERM)


@impose.register
def _wipe_disk(fault: faults.WipeDisk, stage: Stage, nodes: list[Node]) -> list[Undo]:
    for node in nodes:
        node.end(signal.SIGKILL)
    for node in nodes:
        node.wait_until_gone()
        node.unload()  # It has looked at the disk already.
        shutil.rmtree(node.folder / "data")
    return _hold_down(fault, nodes, signal.SIGKILL)


@impose.register
def _power_loss(fault: faults.PowerLoss, stage: Stage, nodes: list[Node]) -> list[Undo]:
    """Only the silence. No page cache is lost, so a server must not return."""
    network = stage.cluster.network
    mend = network.cut(_links(_names(nodes), network.nodes))
    return [mend, *_hold_down(fault, nodes, signal.SIGKILL)]


@impose.register
def _fail_disk(fault: faults.FailDisk, stage: Stage, nodes: list[Node]) -> list[Undo]:
    """The directory turns read-only, which the broker finds at its next checkpoint."""

    def mend(node: Node, folder: Path) -> None:
        subprocess.run(["umount", "--lazy", folder], check=True)
        node.end(signal.SIGTERM)  # It starts again, since nothing holds it down.
        node.recover()

    undos: list[Undo] = []
    for node in nodes:
        folder = node.log_dirs[fault.dir or next(iter(node.log_dirs))]
        subprocess.run(["mount", "--bind", "--read-only", folder, folder], check=True)
        undos.append(partial(mend, node, folder))
        if fault.duration:
            node.load()
    return undos


@impose.register
def _freeze(fault: faults.Freeze, stage: Stage, nodes: list[Node]) -> list[Undo]:
    for node in nodes:
        node.freeze(True)
    return [partial(node.freeze, False) for node in nodes]


@impose.register
def _isolate(fault: faults.Isolate, stage: Stage, nodes: list[Node]) -> list[Undo]:
    network, names = stage.cluster.network, _names(nodes)
    others = _names(stage.resolve(fault.from_)) if fault.from_ else network.nodes - names
    return [network.cut(_links(names, others, fault.one_way))]


@impose.register
def _slow_network(fault: faults.SlowNetwork, stage: Stage, nodes: list[Node]) -> list[Undo]:
    network = stage.cluster.network
    others = _names(stage.resolve(fault.from_)) if fault.from_ else network.nodes
    slowness = Slowness(fault.latency / SECOND, fault.jitter / SECOND, fault.loss, fault.bandwidth)
    return [network.slow(_links(_names(nodes), others), slowness)]


def _hold_down(fault: Fault, nodes: list[Node], how: signal.Signals) -> list[Undo]:
    for node in nodes:
        node.held_down += 1
        node.end(how)
    for node in nodes if fault.duration else ():
        node.load()
    return [node.release for node in nodes]


def _names(nodes: list[Node]) -> set[str]:
    return {node.name for node in nodes}


def _links(names: set[str], others: set[str], one_way: bool = False) -> set[tuple[str, str]]:
    out = {(name, other) for name in names for other in others if name != other}
    return out if one_way else out | {(other, name) for name, other in out}
