"""KRaft's elections: which role a controller has in the quorum, and how that changes."""

from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from functools import partial
from typing import NamedTuple

from kafkasim_actors.controller.kraft.follower import (
    MAX_WAIT_MS,
    REQUEST_TIMEOUT_MS,
    QuorumFollower,
)
from kafkasim_actors.controller.kraft.leader import QuorumLeader
from kafkasim_actors.controller.kraft.raft_log import RaftLog
from kafkasim_actors.events import (
    QuorumElectionStarted,
    QuorumLeaderResigned,
    VoterReplaced,
    VoterReturnedEmpty,
)
from kafkasim_actors.kernel.time import MS
from kafkasim_actors.kernel.timers import Alarm, every
from kafkasim_actors.runtime.channel import QUORUM_PORT, Channel
from kafkasim_actors.runtime.disk import Disk
from kafkasim_actors.runtime.node import Process
from kafkasim_actors.runtime.server import Call, listen
from kafkasim_actors.snapshots import RaftMetrics
from kafkasim_actors.states import Moves
from kafkasim_protocol.errors import Error
from kafkasim_protocol.messages.quorum import (
    BeginQuorumEpochRequest,
    EndQuorumEpochRequest,
    ObserverFetchRequest,
    QuorumFetchRequest,
    QuorumFetchResponse,
    QuorumResponse,
    VoteRequest,
)
from kafkasim_protocol.metadata.records import ControllerEpochRecord
from kafkasim_protocol.settings import BrokerConfig, ClientConfig

_QUORUM_STATE = "quorum-state"
_IS_VOTER = "meta.properties"  # It stands for the directory id by which the quorum knows a voter.
_FETCH_TIMEOUTS_AS_OBSERVER = 3
_SUCCESSOR_BACKOFF = 20 * MS
# Real timers are never exact. Without this, followers would stand together and split every vote.
_TIMER_NOISE = 20 * MS


class Role(StrEnum):
    UNATTACHED = auto()
    FOLLOWER = auto()
    PROSPECTIVE = auto()
    CANDIDATE = auto()
    LEADER = auto()


# Kafka's QuorumState. Its Resigned is UNATTACHED here.
MOVES = Moves(
    {
        # Only a sole voter skips the pre-vote, as it has nobody to ask.
        Role.UNATTACHED: {Role.UNATTACHED, Role.FOLLOWER, Role.PROSPECTIVE, Role.CANDIDATE},
        Role.FOLLOWER: {Role.UNATTACHED, Role.FOLLOWER, Role.PROSPECTIVE},
        Role.PROSPECTIVE: {Role.UNATTACHED, Role.FOLLOWER, Role.CANDIDATE},
        Role.CANDIDATE: {Role.UNATTACHED, Role.FOLLOWER, Role.PROSPECTIVE, Role.LEADER},
        Role.LEADER: {Role.UNATTACHED, Role.FOLLOWER},
    }
)

QuorumRequest = VoteRequest | BeginQuorumEpochRequest | EndQuorumEpochRequest | QuorumFetchRequest


class ElectionState(NamedTuple):
    """Kafka's quorum-state file. A voter that forgot its vote could elect two in one epoch."""

    epoch: int = 0
    voted_for: str | None = None
    leader: str | None = None


def format_storage(disk: Disk) -> None:
    """kafka-storage.sh, for one of the quorum's first voters."""
    disk.root.checkpoints[_IS_VOTER] = True


class Voter:
    """Each role has a thread, so a change of role drops its timers and its connections."""

    def __init__(
        self,
        process: Process,
        voters: Sequence[str],
        config: BrokerConfig,
        take_charge: Callable[[QuorumLeader], None],
    ) -> None:
        self._process = process
        self._peers = [voter for voter in voters if voter != process.name]
        self._fetch_timeout = config.controller_quorum_fetch_timeout_ms * MS
        self._election_timeout = config.controller_quorum_election_timeout_ms * MS
        self._take_charge = take_charge
        self._new_leader = process.seam(QuorumLeader)
        self._thread = process.fork()
        self._timer = Alarm(process, self._on_timeout, monotonic=True)
        self._leading: QuorumLeader | None = None
        self._has_fetched = False
        self._votes: set[str] = set()
        self.log = RaftLog(process)
        self.role = Role.UNATTACHED
        stored: ElectionState = process.disk.root.checkpoints.get(_QUORUM_STATE, ElectionState())
        self.epoch = stored.epoch
        self._voted_for = stored.voted_for
        self._leader = stored.leader
        # KIP-853: on a new disk it is an observer. Having forgotten its vote and the entries that
        # it vouched for, it could otherwise help elect a leader that lacks what was committed.
        self.observing = _IS_VOTER not in process.disk.root.checkpoints
        self._following_since = 0

    def start(self) -> None:
        if self.observing:
            self._process.emit(VoterReturnedEmpty())
        listen(self._process, QUORUM_PORT, self._on_request, one_at_a_time=False)
        if self._peers:
            self._settle(self._leader if self._leader in self._peers else None)
        else:
            self._stand(pre_vote=False)

    def hand_over(self, then: Callable[[], None]) -> None:
        """Before a graceful stop: a leader tells the others not to wait for it."""
        leading = self._leading
        self._become(Role.UNATTACHED)
        self._timer.clear()
        if leading is None or not self._peers:
            then()
            return
        order = sorted(self._peers, key=lambda peer: -leading.followers[peer].end_offset)
        request = EndQuorumEpochRequest(self._process.name, self.epoch, tuple(order))
        unanswered = set(self._peers)

        def on_reply(peer: str, response: QuorumResponse) -> None:
            unanswered.remove(peer)
            if not unanswered:
                then()

        for peer in self._peers:
            channel = Channel(self._process, peer, QUORUM_PORT, ClientConfig())
            channel.send(request, REQUEST_TIMEOUT_MS, partial(on_reply, peer))

    @property
    def state(self) -> str:
        return "observer" if self.observing else str(self.role)

    def metrics(self) -> RaftMetrics:
        log, now = self.log, self._process.clock.now
        waits_on_its_vote = self._voted_for and self.role in (Role.UNATTACHED, Role.PROSPECTIVE)
        return RaftMetrics(
            state=f"{self.state}-voted" if waits_on_its_vote else self.state,
            leader=self._leader,
            voted_for=self._voted_for,
            epoch=self.epoch,
            voters=1 + len(self._peers),
            high_watermark=log.high_watermark,
            log_end_offset=log.end_offset,
            log_end_epoch=log.last_epoch,
            append_records_rate=log.appended.rate(now),
            fetch_records_rate=log.fetched.rate(now),
            commit_latency_ms=log.commit_latency.average(now),
        )

    def grants(self, request: VoteRequest) -> bool:
        """KafkaRaftClient.handleVoteRequest."""
        # A majority holds each committed entry, so a candidate that lacks one cannot win.
        log = self.log
        up_to_date = (request.last_epoch, request.end_offset) >= (log.last_epoch, log.end_offset)
        if request.epoch < self.epoch or not up_to_date or self.observing:
            return False
        if request.pre_vote:  # KIP-996: nobody disturbs a leader that others can hear.
            return self.role is not Role.LEADER and not self._has_fetched
        # One vote in an epoch, or two candidates could each gather a majority.
        return self._leader is None and self._voted_for in (None, request.candidate)

    def has_won(self, votes: int) -> bool:
        """EpochElection.isVoteGranted. Any two majorities share a voter, so an epoch has one."""
        return 2 * votes > 1 + len(self._peers)

    def _on_request(self, request: QuorumRequest | ObserverFetchRequest, call: Call) -> None:
        from_observer = isinstance(request, ObserverFetchRequest)
        if isinstance(request, ObserverFetchRequest):
            request = request.fetch
        if isinstance(request, (BeginQuorumEpochRequest, EndQuorumEpochRequest)):
            self._observe(request.epoch, request.leader)
        else:
            self._observe(request.epoch, None)
        granted = False
        match request:
            case QuorumFetchRequest() if self._leading and request.epoch == self.epoch:
                serve = self._leading.observer_fetch if from_observer else self._leading.fetch
                serve(request, call)
                return
            case QuorumFetchRequest():
                call.reply(
                    QuorumFetchResponse(Error.NOT_LEADER_OR_FOLLOWER, self.epoch, self._leader)
                )
                return
            case VoteRequest() if granted := self.grants(request):
                if not request.pre_vote:
                    self._voted_for = request.candidate
                    self._settle(None)
            case EndQuorumEpochRequest() if request.epoch == self.epoch:
                self._settle(None)
                # KafkaRaftClient.endEpochElectionBackoff: the successors stand one after
                # another, so that they do not split the vote.
                place = request.successors.index(self._process.name)
                backoff = _SUCCESSOR_BACKOFF * 2**place if place else 0
                self._timer.set(self._process.clock.monotonic + backoff)
        if granted and isinstance(request, VoteRequest):
            self._process.observer.voted(self._process.name, request)
        call.reply(QuorumResponse(0, self.epoch, self._leader, granted))

    def _observe(self, epoch: int, leader: str | None) -> None:
        """Learn from any message of a newer epoch, or of this epoch's leader."""
        leader = leader if leader in self._peers else None
        if epoch > self.epoch:
            self.epoch, self._voted_for = epoch, None
            self._settle(leader)
        elif epoch == self.epoch and leader and self._leader is None:
            self._settle(leader)

    def _become(self, role: Role) -> None:
        self._thread.end()
        if self._leading:
            self._leading.on_deposed()
        self._thread = self._process.fork()
        self.role = MOVES.check(self.role, role)
        self._leading, self._has_fetched = None, False
        self._process.disk.root.checkpoints[_QUORUM_STATE] = ElectionState(
            self.epoch, self._voted_for, self._leader
        )
        wait = self._election_timeout + self._process.random.randrange(self._election_timeout)
        self._timer.set(self._process.clock.monotonic + wait)

    def _settle(self, leader: str | None) -> None:
        self._leader = leader
        self._become(Role.FOLLOWER if leader else Role.UNATTACHED)
        if leader:
            max_wait_ms = min(MAX_WAIT_MS, self._fetch_timeout // MS // 4)
            channel = self._channel(leader)
            QuorumFollower(
                self._thread,
                self.log,
                self.epoch,
                channel,
                max_wait_ms,
                self._on_fetched,
                self.observing,
            ).fetch()
            self._following_since = self._process.clock.monotonic
            self._restart_fetch_timer()

    def _on_fetched(self, response: QuorumFetchResponse) -> None:
        if response.error:
            self._observe(response.epoch, response.leader)
        else:
            self._has_fetched = True
            self._restart_fetch_timer()
            if self.observing:
                self._maybe_rejoin(response)

    def _maybe_rejoin(self, response: QuorumFetchResponse) -> None:
        """It stands for the operator's remove-controller and add-controller.

        Those need a leader with a majority. One without would have resigned by now.
        """
        followed = self._process.clock.monotonic - self._following_since
        caught_up = response.position is None and not response.entries
        if caught_up and followed > _FETCH_TIMEOUTS_AS_OBSERVER * self._fetch_timeout:
            self.observing = False
            format_storage(self._process.disk)
            self._process.emit(VoterReplaced())
            self._settle(self._leader)

    def _restart_fetch_timer(self) -> None:
        noise = self._process.random.randrange(_TIMER_NOISE)
        self._timer.set(self._process.clock.monotonic + self._fetch_timeout + noise)

    def _on_timeout(self) -> None:
        if self.role is Role.PROSPECTIVE or self.observing:
            self._settle(self._leader)
        else:
            self._stand(pre_vote=True)

    def _stand(self, pre_vote: bool) -> None:
        name = self._process.name
        if not pre_vote:
            self.epoch, self._voted_for, self._leader = self.epoch + 1, name, None
            if self._peers:
                self._process.emit(QuorumElectionStarted(self.epoch))
        self._become(Role.PROSPECTIVE if pre_vote else Role.CANDIDATE)
        self._votes = set()
        request = VoteRequest(
            candidate=name,
            epoch=self.epoch,
            last_epoch=self.log.last_epoch,
            end_offset=self.log.end_offset,
            pre_vote=pre_vote,
        )
        for peer in self._peers:
            self._channel(peer).send(request, REQUEST_TIMEOUT_MS, partial(self._on_vote, peer))
        self._process.observer.voted(name, request)
        self._count(name)

    def _on_vote(self, peer: str, response: QuorumResponse) -> None:
        if response.granted:
            self._count(peer)
        else:
            self._observe(response.epoch, response.leader)

    def _count(self, voter: str) -> None:
        self._votes.add(voter)
        if not self.has_won(len(self._votes)):
            return
        if self.role is Role.PROSPECTIVE:
            self._stand(pre_vote=False)
        else:
            self._lead()

    def _lead(self) -> None:
        self._process.observer.won_election(self._process.name, self.epoch)
        self._leader = self._process.name
        self._become(Role.LEADER)
        self._timer.clear()
        self._leading = leading = self._new_leader(self._thread, self.log, self.epoch, self._peers)
        # Once this commits so has everything before it, and the state is whole.
        leading.append(
            [ControllerEpochRecord(self._leader, self.epoch)], lambda: self._take_charge(leading)
        )
        if self._peers:
            channels = [self._channel(peer) for peer in self._peers]
            check_quorum = partial(self._check_quorum, leading)
            announce = partial(self._announce, leading, channels)
            every(self._thread, self._fetch_timeout // 8, check_quorum, first=0, monotonic=True)
            every(self._thread, self._fetch_timeout // 2, announce, first=0, monotonic=True)

    def _announce(self, leading: QuorumLeader, channels: list[Channel]) -> None:
        """BeginQuorumEpoch. Followers pull, so one that does not know the leader has to be told."""
        lately = self._process.clock.monotonic - self._fetch_timeout // 2
        request = BeginQuorumEpochRequest(self._process.name, self.epoch)
        for channel in channels:
            follower = leading.followers[channel.peer]
            if not channel.pending and (
                follower.last_fetch_at <= lately or not follower.end_offset
            ):
                channel.send(
                    request, REQUEST_TIMEOUT_MS, lambda r: self._observe(r.epoch, r.leader)
                )

    def _check_quorum(self, leading: QuorumLeader) -> None:
        """LeaderState.timeUntilCheckQuorumExpires, or a leader that is cut off would never know."""
        if not leading.has_majority(self._process.clock.monotonic - self._fetch_timeout * 3 // 2):
            self._process.emit(QuorumLeaderResigned(self.epoch))
            self._settle(None)

    def _channel(self, peer: str) -> Channel:
        return Channel(self._thread, peer, QUORUM_PORT, ClientConfig())
