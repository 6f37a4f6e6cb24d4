"""Bugs in the rules of the ISR and of elections that need not lose a record to be wrong."""

from kafkasim_actors.broker.apis.produce import ProduceHandler
from kafkasim_actors.broker.replication.leadership import Leadership
from kafkasim_actors.controller.view import View
from kafkasim_protocol.names import NO_LEADER
from tests.check.planting import assert_caught, fault, story

SHORT_LAG = {"replica.lag.time.max.ms": 2000}


def rewriting(rewrite):
    """A controller whose every change of a partition goes through `rewrite(old, new)`."""

    class Rewrites(View):
        def change(self, target, election=None, unclean_shutdown=NO_LEADER):
            old = self.image.partitions[target.name]
            changes = super().change(target, election, unclean_shutdown)
            return [rewrite(old, new) for new in changes]

    return {View: Rewrites}


def test_commit_under_the_minimum_isr():
    class NeverUnder(Leadership):
        under_min_isr = False

    scenario = story(fault(1, "stop", "broker-2"), fault(3, "stop", "broker-3"), duration=6)
    assert_caught({Leadership: NeverUnder}, "min_isr_is_respected", scenario)


def test_a_high_watermark_that_falls():
    class Wavers(Leadership):
        def maybe_increment_high_watermark(self, now):
            if self.log.high_watermark == 3:
                self.log.high_watermark = 2
                return True
            return super().maybe_increment_high_watermark(now)

    assert_caught({Leadership: Wavers}, "high_watermark_never_falls", story(duration=3))


def test_never_drop_a_follower():
    class NeverShrinks(Leadership):
        def maybe_shrink_isr(self, now):
            return None

    cut_off = fault(1, "isolate", "broker-3", **{"from": "broker-1"})
    scenario = story(cut_off, duration=30, config=SHORT_LAG)
    assert_caught({Leadership: NeverShrinks}, "isr_follows_the_lag", scenario)


def test_drop_a_follower_too_soon():
    class Impatient(Leadership):
        def maybe_shrink_isr(self, now):
            return super().maybe_shrink_isr(now * 10)

    scenario = story(fault(0.5, "freeze", "broker-3"), duration=3, config=SHORT_LAG)
    assert_caught({Leadership: Impatient}, "isr_follows_the_lag", scenario)


def test_refuse_writes_with_every_replica_in_sync():
    class AlwaysUnder(Leadership):
        under_min_isr = True

    assert_caught({Leadership: AlwaysUnder}, "writes_fail_for_a_reason", story(duration=1))


def test_let_a_committed_write_time_out():
    class NeverHears(ProduceHandler):
        def wait_for_replicas(self, produce, partition, end_offset):
            super().wait_for_replicas(produce, partition, end_offset + 1000)

    scenario = story(duration=3)
    # The request's own time is up at the broker before its client gives up on the connection.
    scenario["producers"]["app"]["config"] |= {"request.timeout.ms": 1000}
    assert_caught({ProduceHandler: NeverHears}, "writes_fail_for_a_reason", scenario)


def test_go_on_using_a_broker_that_has_gone():
    class Blind(View):
        def change(self, target, election=None, unclean_shutdown=NO_LEADER):
            return []

    scenario = story(fault(1, "crash", "broker-1"), duration=20)
    assert_caught({View: Blind}, "live_brokers_lead", scenario)


def test_elect_nobody_although_a_replica_is_in_sync():
    bug = rewriting(lambda old, new: new._replace(leader=NO_LEADER))
    assert_caught(bug, "live_brokers_lead", story(fault(1, "stop", "broker-1"), duration=10))


def test_forget_an_eligible_replica():
    scenario = story(fault(1, "freeze", ["broker-2", "broker-3"]), duration=15)
    bug = rewriting(lambda old, new: new._replace(elr=()))
    assert_caught(bug, "eligible_replicas_are_tracked", scenario)


def test_change_the_isr_unasked():
    bug = rewriting(lambda old, new: new._replace(isr=(new.leader,), elr=()))
    assert_caught(bug, "isr_changes_are_proposed", story(fault(1, "stop", "broker-3"), duration=5))


def test_keep_the_partition_epoch():
    bug = rewriting(lambda old, new: new._replace(partition_epoch=old.partition_epoch))
    assert_caught(bug, "partition_state_is_sound", story(fault(1, "stop", "broker-3"), duration=5))


def test_never_complete_a_reassignment():
    bug = rewriting(lambda old, new: new._replace(replicas=old.replicas, removing=(3,)))
    move = {"at": 1, "action": "reassign", "partition": "t/0", "replicas": [1, 2]}
    assert_caught(bug, "partition_state_is_sound", story(move, duration=2))
