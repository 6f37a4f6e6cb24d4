"""Brokers' registrations and sessions. Each decision returns records and applies none."""

from collections.abc import Callable
from dataclasses import dataclass

from kafkasim_actors.controller import replication
from kafkasim_actors.controller.view import View
from kafkasim_protocol.errors import ApiError, Error
from kafkasim_protocol.messages.broker_heartbeat import (
    BrokerHeartbeatRequest,
    BrokerHeartbeatResponse,
)
from kafkasim_protocol.messages.broker_registration import (
    BrokerRegistrationRequest,
    BrokerRegistrationResponse,
)
from kafkasim_protocol.metadata.image import MetadataImage
from kafkasim_protocol.metadata.records import BrokerRecord, MetadataRecord

Records = list[MetadataRecord]


@dataclass
class _Session:
    """Soft state: a new controller starts without it."""

    last_contact: int
    metadata_offset: int = -1
    shutdown_offset: int | None = None


class ClusterControl:
    def __init__(
        self,
        image: MetadataImage,
        view: Callable[[BrokerRecord], View],
        session_timeout: int,
        now: int,
    ) -> None:
        self._image = image
        self._view = view
        self._session_timeout = session_timeout
        self._sessions = {broker_id: _Session(now) for broker_id in image.unfenced_brokers()}

    def register(
        self, request: BrokerRegistrationRequest, now: int
    ) -> tuple[Records, BrokerRegistrationResponse]:
        """ClusterControlManager.registerBroker."""
        broker_id = request.broker_id
        old = self._image.brokers.get(broker_id)
        if old and old.incarnation == request.incarnation:
            return [], BrokerRegistrationResponse(0, old.epoch)
        # Two processes must not share an id, so a new one waits for the old one's session to end.
        if old and self._has_session(broker_id, now):
            raise ApiError(Error.DUPLICATE_BROKER_REGISTRATION)
        self._sessions.pop(broker_id, None)
        new = BrokerRecord(
            broker_id, epoch=self._image.offset, incarnation=request.incarnation, rack=request.rack
        )
        # KIP-966. Only a broker that shut down cleanly remembers its epoch.
        clean = old is not None and old.epoch == request.previous_broker_epoch
        changes = replication.remove_from_isrs(self._view(new), broker_id, unclean=not clean)
        # A broker is caught up once it has read its own registration, so that comes last.
        new = new._replace(epoch=self._image.offset + len(changes))
        return [*changes, new], BrokerRegistrationResponse(0, new.epoch)

    def heartbeat(
        self, request: BrokerHeartbeatRequest, now: int
    ) -> tuple[Records, BrokerHeartbeatResponse]:
        """BrokerHeartbeatManager.calculateNextBrokerState."""
        old = replication.check_broker_epoch(self._image, request.broker_id, request.broker_epoch)
        session = self._sessions.setdefault(old.broker_id, _Session(now))
        session.last_contact = now
        session.metadata_offset = request.metadata_offset
        # A directory stays failed, or a heartbeat that a cut has held up would bring it back.
        offline = dict.fromkeys((*old.offline_partitions, *request.offline_partitions))
        for name in request.assigned_partitions:
            offline.pop(name, None)
        new = old._replace(offline_partitions=tuple(offline))
        shut_down = request.want_shut_down and self._may_shut_down(old, session)
        if shut_down:
            new = new._replace(fenced=True)
        elif request.want_shut_down:
            new = new._replace(in_controlled_shutdown=True)
        elif old.fenced and request.metadata_offset > old.epoch:
            # Not before it has caught up, or it would serve clients from stale metadata.
            new = new._replace(fenced=False)
        records = self._transition(old, new)
        if new.in_controlled_shutdown and session.shutdown_offset is None:
            session.shutdown_offset = self._image.offset + len(records)
        return records, BrokerHeartbeatResponse(0, new.fenced, shut_down)

    def fence_one_stale_broker(self, now: int) -> Records:
        """ReplicationControlManager.maybeFenceOneStaleBroker.

        One at a time, so that each decision sees the ISRs that the last one left.
        """
        for broker in self._image.brokers.values():
            if not broker.fenced and not self._has_session(broker.broker_id, now):
                return self._transition(broker, broker._replace(fenced=True))
        return []

    def _may_shut_down(self, broker: BrokerRecord, session: _Session) -> bool:
        if broker.fenced:
            return True
        if not broker.in_controlled_shutdown:
            return all(p.leader != broker.broker_id for p in self._image.partitions.values())
        # BrokerHeartbeatManager.lowestActiveOffset. Until every active broker knows of the
        # handover, it could send clients here.
        return session.shutdown_offset is not None and all(
            other.metadata_offset >= session.shutdown_offset
            for broker_id, other in self._sessions.items()
            if self._image.is_active(broker_id)
        )

    def _transition(self, old: BrokerRecord, new: BrokerRecord) -> Records:
        return [] if new == old else replication.change_broker(self._view(new), new)

    def _has_session(self, broker_id: int, now: int) -> bool:
        session = self._sessions.get(broker_id)
        return session is not None and now - session.last_contact <= self._session_timeout
