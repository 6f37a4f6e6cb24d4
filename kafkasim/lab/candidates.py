"""Which remedies are worth a rerun for each kind of harm, alone and together."""

from typing import NamedTuple

from kafkasim.lab.remedies import (
    capacity,
    consuming,
    producing,
    quotas,
    servers,
    storing,
    transactions,
)
from kafkasim.lab.remedies.case import Remedy

Candidate = tuple[Remedy, ...]


class Candidates(NamedTuple):
    likely: list[Remedy]
    # These are tried unless one of the likely ones leaves no harm.
    others: list[Remedy]
    together: list[Candidate]
    # The last resort, which is then cut down to the remedies that matter.
    everything: Candidate


_DURABLE = (
    storing.three_replicas,
    storing.two_in_sync,
    producing.acks_all,
    storing.clean_elections,
)
_AVAILABLE = (
    servers.patient_restart,
    storing.separate_racks,
    storing.ample_replicas,
    servers.more_controllers,
    servers.separate_controllers,
    servers.controlled_shutdown,
)
_QUICK = (servers.shorter_broker_session, servers.shorter_lag_time, producing.shorter_requests)
_PATIENT = (
    producing.unlimited_retries,
    producing.longer_delivery,
    producing.longer_blocking,
    producing.larger_buffer,
    producing.longer_queue,
)
_UNTHROTTLED = (quotas.higher_quota, quotas.own_client_ids)
_LARGE = (producing.larger_requests, producing.larger_messages)
_KEPT = (storing.longer_retention, storing.unlimited_size, servers.longer_offsets)
_COMMITS_KEPT = (
    storing.replicated_offsets,
    storing.offsets_in_sync,
    storing.clean_offsets,
    storing.flush_offsets,
)
_JOINING = (
    servers.admit_members,
    consuming.from_earliest,
    consuming.prompt_fetches,
    consuming.smaller_polls,
    consuming.longer_polls,
)

_ROOM = (
    capacity.frequent_retention,
    capacity.prompt_deletion,
    capacity.retention_by_size,
)
# These change nothing unless a disk filled up, or the scenario moves or throttles replicas.
_CAPACITY = (
    capacity.frequent_retention,
    capacity.larger_disks,
    capacity.verify_moves,
    capacity.higher_throttle,
    capacity.throttle_moves,
)
_SPARING = (capacity.throttle_moves, producing.longer_linger, servers.lag_time_below_delay)

CANDIDATES = {
    "disk_full": Candidates(
        likely=[*_ROOM, capacity.larger_disks],
        others=[],
        together=[_ROOM],
        everything=(*_ROOM, capacity.larger_disks),
    ),
    "throttled": Candidates(
        likely=[capacity.verify_moves, capacity.higher_throttle],
        others=[capacity.no_throttle],
        together=[],
        everything=(capacity.verify_moves, capacity.no_throttle),
    ),
    "lost": Candidates(
        likely=[
            servers.patient_restart,
            producing.acks_all,
            storing.clean_elections,
            storing.two_in_sync,
            storing.flush,
            servers.kraft,
        ],
        others=[storing.another_replica, storing.separate_racks, producing.larger_messages],
        together=[
            (storing.two_in_sync, producing.acks_all),
            (storing.clean_elections, producing.acks_all),
            (storing.flush, producing.acks_all),
            _DURABLE,
            (storing.all_in_sync, producing.acks_all),
        ],
        everything=(*_AVAILABLE, *_DURABLE, storing.flush, servers.kraft, *_LARGE, *_PATIENT),
    ),
    "duplicated": Candidates(
        likely=[producing.idempotence, transactions.exactly_once],
        others=[
            servers.longer_producer_ids,
            storing.longer_retention,
            producing.longer_requests,
            producing.longer_delivery,
            producing.unlimited_retries,
            storing.clean_elections,
        ],
        together=[],
        everything=(
            producing.idempotence,
            servers.longer_producer_ids,
            *_KEPT,
            *_PATIENT,
            *_DURABLE,
            storing.flush,
        ),
    ),
    "reordered": Candidates(
        likely=[producing.idempotence, producing.one_in_flight],
        others=[
            servers.longer_producer_ids,
            storing.longer_retention,
            producing.longer_requests,
            producing.longer_delivery,
        ],
        together=[(producing.idempotence, producing.one_in_flight)],
        everything=(
            producing.idempotence,
            producing.one_in_flight,
            servers.longer_producer_ids,
            *_KEPT,
            *_PATIENT,
        ),
    ),
    "over_quota": Candidates(
        likely=[*_UNTHROTTLED],
        others=[producing.larger_batches, consuming.smaller_fetches],
        together=[],
        everything=_UNTHROTTLED,
    ),
    "slow": Candidates(
        likely=[*_SPARING],
        others=[producing.larger_batches, producing.acks_from_leader],
        together=[],
        everything=_SPARING,
    ),
    "failed": Candidates(
        likely=[
            *_CAPACITY,
            *_UNTHROTTLED,
            servers.patient_restart,
            *_PATIENT,
            *_LARGE,
            producing.smaller_batches,
            storing.missing_topic,
            storing.missing_partition,
            storing.no_compaction,
            storing.one_to_spare,
            storing.another_replica,
            transactions.own_transactional_ids,
            transactions.longer_transaction_timeout,
        ],
        others=[
            transactions.smaller_transactions,
            *_AVAILABLE,
            *_QUICK,
            producing.no_linger,
            producing.larger_batches,
            producing.longer_requests,
            servers.longer_lag_time,
            servers.longer_broker_session,
            storing.fewer_in_sync,
            storing.leader_in_sync,
            storing.unclean_elections,
        ],
        together=[_LARGE, _PATIENT, _AVAILABLE, _QUICK],
        everything=(
            *_LARGE,
            *_PATIENT,
            *_AVAILABLE,
            *_QUICK,
            storing.missing_topic,
            producing.no_linger,
        ),
    ),
    "unwritable": Candidates(
        likely=[
            *_CAPACITY,
            *_UNTHROTTLED,
            servers.patient_restart,
            storing.one_to_spare,
            storing.another_replica,
            storing.separate_racks,
            servers.more_controllers,
            servers.separate_controllers,
            servers.controlled_shutdown,
        ],
        others=[
            storing.replicated_offsets,
            storing.ample_replicas,
            servers.shorter_broker_session,
            servers.shorter_lag_time,
            servers.longer_lag_time,
            servers.longer_broker_session,
            servers.kraft,
            storing.fewer_in_sync,
            storing.leader_in_sync,
            storing.unclean_elections,
        ],
        together=[_AVAILABLE],
        everything=(*_AVAILABLE, *_QUICK),
    ),
    "leaderless": Candidates(
        likely=[
            *_CAPACITY,
            servers.patient_restart,
            storing.another_replica,
            storing.separate_racks,
            servers.more_controllers,
            servers.separate_controllers,
        ],
        others=[
            storing.replicated_offsets,
            storing.ample_replicas,
            servers.longer_broker_session,
            servers.kraft,
            storing.unclean_elections,
        ],
        together=[
            (storing.another_replica, storing.two_in_sync),
            (storing.another_replica, storing.unclean_elections),
        ],
        everything=_AVAILABLE,
    ),
    "redelivered": Candidates(
        likely=[
            servers.patient_restart,
            storing.clean_offsets,
            storing.replicated_offsets,
            consuming.smaller_polls,
            consuming.longer_polls,
            consuming.commit_each,
            consuming.longer_session,
            servers.longer_offsets,
        ],
        others=[
            storing.offsets_in_sync,
            storing.flush_offsets,
            consuming.commit_sooner,
            consuming.single_polls,
            consuming.static_members,
            consuming.cooperative,
            consuming.eager,
            consuming.consumer_protocol,
            servers.more_controllers,
            servers.separate_controllers,
        ],
        together=[
            (storing.replicated_offsets, storing.offsets_in_sync),
            (consuming.single_polls, consuming.commit_each),
            (consuming.longer_session, consuming.longer_polls),
        ],
        everything=(
            *_COMMITS_KEPT,
            consuming.commit_each,
            consuming.smaller_polls,
            consuming.longer_polls,
            consuming.longer_session,
            servers.longer_offsets,
            servers.more_controllers,
            servers.separate_controllers,
        ),
    ),
    "skipped": Candidates(
        likely=[
            storing.clean_offsets,
            storing.replicated_offsets,
            consuming.from_earliest,
            consuming.store_after_processing,
            *_KEPT,
        ],
        others=[
            storing.offsets_in_sync,
            storing.flush_offsets,
            *_UNTHROTTLED,
            consuming.enough_consumers,
            consuming.spare_consumer,
            consuming.commit_each,
            producing.fresher_metadata,
            storing.clean_elections,
            storing.two_in_sync,
            storing.flush,
        ],
        together=[
            (storing.replicated_offsets, storing.offsets_in_sync),
            (consuming.from_earliest, *_KEPT),
            (consuming.from_earliest, consuming.store_after_processing),
        ],
        everything=(
            *_COMMITS_KEPT,
            consuming.from_earliest,
            *_KEPT,
            *_DURABLE,
            storing.flush,
            consuming.commit_each,
        ),
    ),
    "missing": Candidates(
        likely=[
            transactions.commit_after_writing,
            consuming.from_earliest,
            producing.acks_all,
            storing.clean_elections,
            *_KEPT,
        ],
        others=[
            transactions.exactly_once,
            storing.two_in_sync,
            storing.flush,
            storing.another_replica,
            servers.kraft,
        ],
        together=[
            (storing.two_in_sync, producing.acks_all),
            _DURABLE,
            (consuming.from_earliest, *_KEPT),
        ],
        everything=(
            transactions.commit_after_writing,
            consuming.from_earliest,
            *_KEPT,
            *_DURABLE,
            storing.flush,
            servers.kraft,
        ),
    ),
    "died": Candidates(
        likely=[
            consuming.static_members,
            consuming.from_earliest,
            consuming.common_assignor,
            servers.admit_members,
            transactions.own_transactional_ids,
            transactions.admit_transactions,
        ],
        others=[
            consuming.consumer_protocol,
            transactions.longer_transaction_timeout,
            transactions.smaller_transactions,
            storing.clean_elections,
            *_KEPT,
        ],
        together=[],
        everything=(*_JOINING, consuming.static_members, transactions.admit_transactions),
    ),
    "lagging": Candidates(
        likely=[*_UNTHROTTLED, consuming.more_instances, producing.round_robin],
        others=[consuming.enough_consumers, consuming.commit_without_waiting],
        together=[(consuming.more_instances, producing.round_robin)],
        everything=(*_UNTHROTTLED, consuming.enough_consumers, producing.round_robin),
    ),
    "stalled": Candidates(
        likely=[
            *_CAPACITY,
            *_UNTHROTTLED,
            servers.patient_restart,
            transactions.shorter_transaction_timeout,
            transactions.smaller_transactions,
            transactions.admit_transactions,
            consuming.shorter_stay_at_follower,
            storing.creatable_offsets,
            storing.replicated_offsets,
            *_JOINING,
            consuming.shorter_session,
            consuming.static_members,
            servers.coordinate_on_brokers,
            servers.more_controllers,
            servers.separate_controllers,
            storing.another_replica,
            storing.missing_topic,
        ],
        others=[
            transactions.read_uncommitted,
            transactions.longer_transaction_timeout,
            storing.fewer_offsets_in_sync,
            consuming.spare_consumer,
            consuming.enough_consumers,
            consuming.commit_without_waiting,
            consuming.cooperative,
            consuming.eager,
            consuming.consumer_protocol,
            consuming.single_polls,
            consuming.shorter_fetches,
            consuming.smaller_fetches,
            producing.fresher_metadata,
            consuming.longer_session,
            storing.separate_racks,
            storing.ample_replicas,
            servers.shorter_broker_session,
            servers.longer_broker_session,
            storing.fewer_in_sync,
            storing.leader_in_sync,
            storing.unclean_elections,
            *_KEPT,
        ],
        together=[
            (transactions.shorter_transaction_timeout, transactions.prompt_transaction_cleanup),
            (consuming.shorter_session, consuming.spare_consumer),
            (consuming.shorter_fetches, consuming.shorter_session),
        ],
        everything=(
            storing.creatable_offsets,
            storing.replicated_offsets,
            *_JOINING,
            *_AVAILABLE,
            consuming.shorter_session,
            consuming.static_members,
            consuming.spare_consumer,
        ),
    ),
}
