"""Produce and fetch quotas. Each broker measures and throttles its own clients, alone."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from kafkasim_actors.kernel.time import MS, SECOND
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.sampled_rate import SampledRate
from kafkasim_actors.runtime.sensor import Sensor
from kafkasim_actors.runtime.server import Call
from kafkasim_actors.snapshots import QuotaSnapshot
from kafkasim_protocol.messages.fetch import CONSUMER, FetchedPartition, FetchRequest, FetchResponse
from kafkasim_protocol.messages.produce import ProduceRequest, ProduceResponse
from kafkasim_protocol.names import topic_of
from kafkasim_protocol.quotas import (
    ANONYMOUS,
    CLIENT_ID,
    USER,
    Caller,
    Entity,
    candidates,
    entity_of,
    quota_resource,
    quotas_in,
)
from kafkasim_protocol.settings import BrokerConfig
from kafkasim_protocol.settings.values import INT_MAX

_SENSORS_EXPIRE_AFTER = 3600 * SECOND
# A quota counts whole requests and responses. These are the bytes around their batches, in the
# newest versions.
_AROUND_PRODUCE, _AROUND_PRODUCED, _AROUND_FETCH, _AROUND_FETCHED, _AROUND_TOPIC = 20, 7, 16, 38, 18


class _Quota(NamedTuple):
    entity: Entity
    bound: int


class _Sensors:
    """Kafka's ClientSensors. All the clients that have the same tags share them."""

    def __init__(self, rate: SampledRate) -> None:
        self.rate = rate
        self.throttle_time = Sensor()
        self.used_at = 0


class ClientQuotaManager:
    """Kafka's class of this name, for one of the two byte rates."""

    def __init__(self, process: Process, broker_id: int, key: str) -> None:
        self.enabled = False  # As in Kafka, nothing is measured until there has been a quota.
        self._process = process
        self._clock = process.clock
        self._broker_id = broker_id
        self._key = key
        self._configs: Mapping[str, dict[str, str]] = {}
        self._stale = False
        self._quotas: dict[str, _Quota] = {}  # By resource.
        self._types: set[frozenset[str]] = set()  # Of the entities that have ever had one.
        self._found: dict[Caller, tuple[Caller, _Quota | None]] = {}
        self._sensors: dict[Caller, _Sensors] = {}
        self._samples, self._window_ms = 0, 0
        self._expire_at = 0

    def configure(self, config: BrokerConfig, configs: Mapping[str, dict[str, str]]) -> None:
        self._samples = config.quota_window_num
        self._window_ms = config.quota_window_size_seconds * 1000
        self._configs, self._stale = configs, True  # Many changes may come before the next request.
        self._found.clear()
        self.enabled = self.enabled or any(self._key in values for values in configs.values())

    def snapshot(self) -> Iterator[QuotaSnapshot]:
        now = self._clock.now
        for (user, client_id), sensors in self._sensors.items():
            if now - sensors.used_at < _SENSORS_EXPIRE_AFTER:
                rate, average = sensors.rate.peek(now // MS), sensors.throttle_time.average(now)
                yield QuotaSnapshot(self._key, user, client_id, rate, average)

    def metered(self, request: ProduceRequest, call: Call) -> Call:
        """A write counts when it is answered. It is never refused: the next one has to wait."""
        caller = _caller(request, call)
        names = [entry.partition for entry in request.partitions]
        size = _AROUND_PRODUCE + len(caller.client_id) + _around(names, _AROUND_PRODUCED)
        size += sum(entry.batch.size for entry in request.partitions)
        return _MeteredProduce(self, caller, size, call)

    def within_window(self, request: FetchRequest, call: Call) -> FetchRequest:
        """getMaxValueInQuotaWindow. A larger response would be throttled every time."""
        _, quota = self._find(_caller(request, call))
        if quota is None or request.replica_id != CONSUMER:
            return request
        most = min(request.max_bytes, quota.bound * (self._samples - 1) * self._window_ms // 1000)
        return request._replace(max_bytes=most, min_bytes=min(request.min_bytes, most))

    def refuses(
        self, request: FetchRequest, call: Call, found: Collection[FetchedPartition]
    ) -> bool:
        """A response that would pass the quota is not counted, and an empty one goes instead."""
        if request.replica_id != CONSUMER:  # Followers have throttles of their own.
            return False
        size = _AROUND_FETCH + _around([each.partition for each in found], _AROUND_FETCHED)
        size += sum(batch.size for each in found for batch in each.batches)
        throttle_ms = self.record(_caller(request, call), size, call, unrecord=True)
        if throttle_ms:
            call.reply(FetchResponse(0, throttle_ms=throttle_ms))
            call.connection.throttle(throttle_ms * MS)
        return throttle_ms > 0

    def record(self, caller: Caller, size: int, call: Call, unrecord: bool = False) -> int:
        """Kafka's recordAndGetThrottleTimeMs."""
        now = self._clock.now
        tags, quota = self._find(caller)
        sensors = self._sensors_of(tags)
        sensors.rate.record(size, now // MS)
        total, elapsed_ms = sensors.rate.measure(now // MS)
        if quota is None:
            return 0
        # QuotaUtils.throttleTime: the wait that brings the average down to the quota.
        throttle_ms = min(round(1000 * total / quota.bound) - elapsed_ms, INT_MAX)
        if throttle_ms <= 0:
            return 0
        if unrecord:
            sensors.rate.record(-size, now // MS)
        sensors.throttle_time.record(throttle_ms, now)
        self._process.observer.over_quota(
            self._broker_id, call.connection.client, self._key, *quota, throttle_ms
        )
        return throttle_ms

    def _sensors_of(self, tags: Caller) -> _Sensors:
        now = self._clock.now
        if now >= self._expire_at:
            self._expire_at, since = now + _SENSORS_EXPIRE_AFTER, now - _SENSORS_EXPIRE_AFTER
            self._sensors = {t: s for t, s in self._sensors.items() if s.used_at > since}
            self._found.clear()
        if (sensors := self._sensors.get(tags)) is None:
            sensors = self._sensors[tags] = _Sensors(SampledRate(self._samples, self._window_ms))
        sensors.used_at = now
        return sensors

    def _find(self, caller: Caller) -> tuple[Caller, _Quota | None]:
        if self._stale:
            self._read_quotas()
        if caller not in self._found:
            tags = self._tags(caller)
            self._found[caller] = tags, self._first(tags, _types_in(tags))
        return self._found[caller]

    def _read_quotas(self) -> None:
        self._stale = False
        self._quotas = {
            resource: _Quota(entity_of(resource), int(values[self._key]))
            for resource, values in quotas_in(self._configs).items()
            if self._key in values
        }
        self._types.update(frozenset(quota.entity) for quota in self._quotas.values())

    def _tags(self, caller: Caller) -> Caller:
        """DefaultQuotaCallback.quotaMetricTags: whose bytes count together.

        A default is no common pot. It gives each user, or each client id, a quota of that size.
        """
        if len(self._types) == 1:
            (types,) = self._types
        else:
            quota = self._first(caller)
            types = frozenset(quota.entity if quota else [CLIENT_ID])
        return Caller(
            caller.user if USER in types else "", caller.client_id if CLIENT_ID in types else ""
        )

    def _first(self, caller: Caller, types: set[str] | None = None) -> _Quota | None:
        entities = (entity for entity in candidates(caller) if types in (None, set(entity)))
        return next(filter(None, (self._quotas.get(quota_resource(e)) for e in entities)), None)


class _MeteredProduce(Call):
    __slots__ = ("_call", "_caller", "_quotas", "_size")

    def __init__(self, quotas: ClientQuotaManager, caller: Caller, size: int, call: Call) -> None:
        super().__init__(call.connection, call.correlation)
        self._quotas = quotas
        self._caller = caller
        self._size = size
        self._call = call

    def reply(self, response: object, payload_size: int = 0) -> None:
        assert isinstance(response, ProduceResponse)
        throttle_ms = self._quotas.record(self._caller, self._size, self)
        # KIP-219. The answer goes at once, and a client that sends more anyway is not listened to.
        self._call.reply(response._replace(throttle_ms=throttle_ms))
        if throttle_ms:
            self.connection.throttle(throttle_ms * MS)


def _caller(request: ProduceRequest | FetchRequest, call: Call) -> Caller:
    return Caller(*request.caller or (ANONYMOUS, call.connection.client))


def _types_in(tags: Caller) -> set[str]:
    """DefaultQuotaCallback.quotaLimit. No quota for client ids holds a client that has none."""
    return {kind for kind, tag in ((USER, tags.user), (CLIENT_ID, tags.client_id)) if tag}


def _around(partitions: list[str], each: int) -> int:
    return len(partitions) * each + len(set(map(topic_of, partitions))) * _AROUND_TOPIC
