"""Which remedies are worth a rerun for each kind of harm, alone and together."""

from typing import NamedTuple

from kafkasim.lab import remedies as r
from kafkasim.lab.remedies import Remedy

Candidate = tuple[Remedy, ...]


class Candidates(NamedTuple):
    likely: list[Remedy]
    # These are tried unless one of the likely ones leaves no harm.
    others: list[Remedy]
    together: list[Candidate]
    # The last resort, which is then cut down to the remedies that matter.
    everything: Candidate


_DURABLE = (r.three_replicas, r.two_in_sync, r.acks_all, r.clean_elections)
_AVAILABLE = (
    r.separate_racks,
    r.ample_replicas,
    r.more_controllers,
    r.separate_controllers,
    r.controlled_shutdown,
)
_QUICK = (r.shorter_broker_session, r.shorter_lag_time, r.shorter_requests)
_PATIENT = (r.unlimited_retries, r.longer_delivery, r.longer_blocking, r.larger_buffer)
_LARGE = (r.larger_requests, r.larger_messages)
_KEPT = (r.longer_retention, r.unlimited_size, r.longer_offsets)
_COMMITS_KEPT = (r.replicated_offsets, r.offsets_in_sync, r.clean_offsets, r.flush_offsets)
_JOINING = (r.admit_members, r.from_earliest, r.prompt_fetches, r.smaller_polls, r.longer_polls)

CANDIDATES = {
    "lost": Candidates(
        likely=[r.acks_all, r.clean_elections, r.two_in_sync, r.flush, r.kraft],
        others=[r.another_replica, r.separate_racks, r.larger_messages],
        together=[
            (r.two_in_sync, r.acks_all),
            (r.clean_elections, r.acks_all),
            (r.flush, r.acks_all),
            _DURABLE,
            (r.all_in_sync, r.acks_all),
        ],
        everything=(*_AVAILABLE, *_DURABLE, r.flush, r.kraft, *_LARGE, *_PATIENT),
    ),
    "duplicated": Candidates(
        likely=[r.idempotence, r.exactly_once],
        others=[
            r.longer_producer_ids,
            r.longer_retention,
            r.longer_requests,
            r.longer_delivery,
            r.unlimited_retries,
            r.clean_elections,
        ],
        together=[],
        everything=(r.idempotence, r.longer_producer_ids, *_KEPT, *_PATIENT, *_DURABLE, r.flush),
    ),
    "reordered": Candidates(
        likely=[r.idempotence, r.one_in_flight],
        others=[r.longer_producer_ids, r.longer_retention, r.longer_requests, r.longer_delivery],
        together=[(r.idempotence, r.one_in_flight)],
        everything=(r.idempotence, r.one_in_flight, r.longer_producer_ids, *_KEPT, *_PATIENT),
    ),
    "failed": Candidates(
        likely=[
            *_PATIENT,
            *_LARGE,
            r.missing_topic,
            r.missing_partition,
            r.no_compaction,
            r.one_to_spare,
            r.another_replica,
            r.own_transactional_ids,
            r.longer_transaction_timeout,
        ],
        others=[
            r.smaller_transactions,
            *_AVAILABLE,
            *_QUICK,
            r.no_linger,
            r.larger_batches,
            r.longer_requests,
            r.longer_lag_time,
            r.longer_broker_session,
            r.fewer_in_sync,
            r.leader_in_sync,
            r.unclean_elections,
        ],
        together=[_LARGE, _PATIENT, _AVAILABLE, _QUICK],
        everything=(*_LARGE, *_PATIENT, *_AVAILABLE, *_QUICK, r.missing_topic, r.no_linger),
    ),
    "unwritable": Candidates(
        likely=[
            r.one_to_spare,
            r.another_replica,
            r.separate_racks,
            r.more_controllers,
            r.separate_controllers,
            r.controlled_shutdown,
        ],
        others=[
            r.replicated_offsets,
            r.ample_replicas,
            r.shorter_broker_session,
            r.shorter_lag_time,
            r.longer_lag_time,
            r.longer_broker_session,
            r.kraft,
            r.fewer_in_sync,
            r.leader_in_sync,
            r.unclean_elections,
        ],
        together=[_AVAILABLE],
        everything=(*_AVAILABLE, *_QUICK),
    ),
    "leaderless": Candidates(
        likely=[r.another_replica, r.separate_racks, r.more_controllers, r.separate_controllers],
        others=[
            r.replicated_offsets,
            r.ample_replicas,
            r.longer_broker_session,
            r.kraft,
            r.unclean_elections,
        ],
        together=[(r.another_replica, r.two_in_sync), (r.another_replica, r.unclean_elections)],
        everything=_AVAILABLE,
    ),
    "redelivered": Candidates(
        likely=[
            r.clean_offsets,
            r.replicated_offsets,
            r.smaller_polls,
            r.longer_polls,
            r.commit_each,
            r.longer_session,
            r.longer_offsets,
        ],
        others=[
            r.offsets_in_sync,
            r.flush_offsets,
            r.commit_sooner,
            r.single_polls,
            r.static_members,
            r.cooperative,
            r.eager,
            r.consumer_protocol,
            r.more_controllers,
            r.separate_controllers,
        ],
        together=[
            (r.replicated_offsets, r.offsets_in_sync),
            (r.single_polls, r.commit_each),
            (r.longer_session, r.longer_polls),
        ],
        everything=(
            *_COMMITS_KEPT,
            r.commit_each,
            r.smaller_polls,
            r.longer_polls,
            r.longer_session,
            r.longer_offsets,
            r.more_controllers,
            r.separate_controllers,
        ),
    ),
    "skipped": Candidates(
        likely=[r.clean_offsets, r.replicated_offsets, r.from_earliest, *_KEPT],
        others=[
            r.offsets_in_sync,
            r.flush_offsets,
            r.enough_consumers,
            r.spare_consumer,
            r.commit_each,
            r.fresher_metadata,
            r.clean_elections,
            r.two_in_sync,
            r.flush,
        ],
        together=[(r.replicated_offsets, r.offsets_in_sync), (r.from_earliest, *_KEPT)],
        everything=(*_COMMITS_KEPT, r.from_earliest, *_KEPT, *_DURABLE, r.flush, r.commit_each),
    ),
    "missing": Candidates(
        likely=[r.commit_after_writing, r.from_earliest, r.acks_all, r.clean_elections, *_KEPT],
        others=[r.exactly_once, r.two_in_sync, r.flush, r.another_replica, r.kraft],
        together=[(r.two_in_sync, r.acks_all), _DURABLE, (r.from_earliest, *_KEPT)],
        everything=(r.commit_after_writing, r.from_earliest, *_KEPT, *_DURABLE, r.flush, r.kraft),
    ),
    "stalled": Candidates(
        likely=[
            r.shorter_transaction_timeout,
            r.smaller_transactions,
            r.admit_transactions,
            r.shorter_stay_at_follower,
            r.creatable_offsets,
            r.replicated_offsets,
            *_JOINING,
            r.shorter_session,
            r.static_members,
            r.coordinate_on_brokers,
            r.more_controllers,
            r.separate_controllers,
            r.another_replica,
            r.missing_topic,
        ],
        others=[
            r.read_uncommitted,
            r.longer_transaction_timeout,
            r.fewer_offsets_in_sync,
            r.spare_consumer,
            r.enough_consumers,
            r.commit_without_waiting,
            r.cooperative,
            r.eager,
            r.consumer_protocol,
            r.single_polls,
            r.shorter_fetches,
            r.smaller_fetches,
            r.fresher_metadata,
            r.longer_session,
            r.separate_racks,
            r.ample_replicas,
            r.shorter_broker_session,
            r.longer_broker_session,
            r.fewer_in_sync,
            r.leader_in_sync,
            r.unclean_elections,
            *_KEPT,
        ],
        together=[
            (r.shorter_transaction_timeout, r.prompt_transaction_cleanup),
            (r.shorter_session, r.spare_consumer),
            (r.shorter_fetches, r.shorter_session),
        ],
        everything=(
            r.creatable_offsets,
            r.replicated_offsets,
            *_JOINING,
            *_AVAILABLE,
            r.shorter_session,
            r.static_members,
            r.spare_consumer,
        ),
    ),
}
