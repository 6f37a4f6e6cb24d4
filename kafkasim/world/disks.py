"""What an operator does about the room on brokers' disks."""

from kafkasim.errors import InputError
from kafkasim.world.host import AnyHost
from kafkasim_actors.runtime.volume import Volume


def volumes_of(host: AnyHost, log_dir: str | None) -> list[Volume]:
    return [volume for name, volume in host.node.disk.volumes.items() if log_dir in (None, name)]


def restart_if_full(host: AnyHost, log_dir: str | None) -> None:
    """Kafka takes a directory back only at start-up."""
    if any(volume.full for volume in volumes_of(host, log_dir)):
        host.restart()


def check_size(hosts: list[AnyHost], log_dir: str | None, size: int) -> None:
    """Raises InputError if one of them holds more than that."""
    for host in hosts:
        if (in_use := max(volume.in_use for volume in volumes_of(host, log_dir))) >= size:
            raise InputError(f"size: {host.name} has {in_use:,} bytes in use, so it needs more")


def resize_disks(hosts: list[AnyHost], log_dir: str | None, size: int) -> None:
    for host in hosts:
        for volume in volumes_of(host, log_dir):
            volume.resize(size)
        restart_if_full(host, log_dir)
