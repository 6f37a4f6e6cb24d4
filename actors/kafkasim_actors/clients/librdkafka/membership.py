"""Where librdkafka's side of the classic group protocol differs from the Java client's."""

from kafkasim_actors.clients.consumer.classic_membership import ClassicMembership
from kafkasim_actors.clients.consumer.membership import ConsumerParts
from kafkasim_actors.clients.error_table import Handling
from kafkasim_actors.events import SessionTimedOut
from kafkasim_actors.kernel.time import LONG_AGO, MS, SECOND
from kafkasim_actors.kernel.timers import Alarm
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.join_group import NO_GENERATION, JoinGroupResponse

_JOIN_INTERVAL = SECOND  # rkcg_join_intvl.


class LibrdkafkaMembership(ClassicMembership):
    def __init__(self, parts: ConsumerParts) -> None:
        super().__init__(parts)
        self._revoke_timeout_ms = parts.config.default_api_timeout_ms
        self._session = Alarm(parts.process, self._on_session_timeout, monotonic=True)
        self._last_join = LONG_AGO
        self._sizes: list[int] = []

    def on_metadata(self) -> None:
        """rd_kafka_cgrp_metadata_update_check: any member rejoins when its topics change."""
        super().on_metadata()
        sizes = [len(self._cluster.partitions.get(topic, ())) for topic in self._topics]
        if sizes != self._sizes and self._sizes and self.in_group:
            self._rejoin()
        self._sizes = sizes

    async def _join(self) -> tuple[JoinGroupResponse, Handling]:
        self._session.clear()
        self._last_join = self._process.clock.now
        return await super()._join()

    def _rejoin_delay(self, handling: Handling) -> int:
        return max(self._last_join + _JOIN_INTERVAL - self._process.clock.now, 0)

    def _on_join_complete(self, assignment: tuple[str, ...]) -> None:
        super()._on_join_complete(assignment)
        self._renew_session()

    def _on_heartbeat(self, error: int, handling: Handling, generation: int) -> None:
        if error in (0, Error.REBALANCE_IN_PROGRESS) and self.in_group:
            self._renew_session()
        super()._on_heartbeat(error, handling, generation)

    def _renew_session(self) -> None:
        self._session.set(self._process.clock.monotonic + self._config.session_timeout_ms * MS)

    def _on_session_timeout(self) -> None:
        """rd_kafka_cgrp_session_timeout_check. The Java client reads on until it is told."""
        if self.in_group:
            self._process.emit(SessionTimedOut(self._group, self._config.session_timeout_ms))
            self._member_id, self._generation = "", NO_GENERATION
            self._rejoin()
