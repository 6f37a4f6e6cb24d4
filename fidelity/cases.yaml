# What is played on both sides.
#   scenario  a bundled one, or a file in scenarios/. The default is the case's name
#   set       overrides, as for --set. Most pin what Kafka would place at random
#   timer     the period, in seconds, of a broker's timer that decides the outcome
#   shows     by label, the report fields that the published table quotes, at the end or @SECONDS
#   differs   patterns of the FIELD@SECONDS that the design makes differ, and why

slow-consumer:
  set: ["topics.events={assignment: [[1, 2], [2, 1]]}"]
  shows: {consumer-1 processed: consumers.consumer-1.processed}
  differs:
    groups.A.committed.*@2[789]0: &drift "in one real run, a fetch came just after a record and not just before it: [each real commit takes some milliseconds longer](#brokers-and-controller)"
    groups.A.committed.*@300: *drift
idle-consumers:
  set: ["topics.events={assignment: [[1]]}"]
  shows: {consumer-1 processed: consumers.consumer-1.processed, consumer-2 processed: consumers.consumer-2.processed}
too-many-replicas: {}
redelivery:
  set: ["topics.events={assignment: [[1, 2, 3]]}"]
  shows: {redelivered: groups.A.redelivered}
leader-crash:
  shows: {leader: partitions.orders/0.leader, longest wait (ms): producers.app.latency_ms.max, lost: records.lost}
quick-failover:
  scenario: quick-failover.yaml
  shows: {leader: partitions.orders/0.leader, lost: records.lost}
rolling-restart:
  set: ["topics.orders={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2], [2, 1, 3], [3, 2, 1]]}"]
  shows: {acked: producers.app.acked, lost: records.lost}
hasty-restart:
  set: [duration=80s, producers.app.limit=350]
  shows: {errors: producers.app.errors, lost: records.lost, leader: partitions.orders/0.leader}
careful-restart:
  scenario: careful-restart.yaml
  shows: {ISR at 80 s: partitions.orders/0.isr@80, ISR: partitions.orders/0.isr}
gc-pause:
  shows: {longest wait (ms): producers.app.latency_ms.max, duplicated: records.duplicated}
isolated-leader:
  shows: {lost: records.lost, reordered: records.reordered}
isolated-leader-acks-all:
  scenario: isolated-leader
  set: [producers.app.config.acks=all]
  shows: {lost: records.lost, longest wait (ms): producers.app.latency_ms.max}
not-enough-replicas:
  shows: {errors: producers.app.errors}
unclean-election:
  shows: {leader: partitions.orders/0.leader, lost: records.lost}
eligible-leader:
  scenario: eligible-leader.yaml
  shows: {ELR at 40 s: partitions.orders/0.elr@40, leader: partitions.orders/0.leader, lost: records.lost}
follower-restart:
  shows: {ELR at 25 s: partitions.orders/0.elr@25, lost: records.lost}
wiped-disk:
  shows: {leader at 40 s: partitions.orders/0.leader@40, lost: records.lost}
controller-down:
  shows: {leader at 55 s: partitions.orders/0.leader@55, longest wait (ms): producers.app.latency_ms.max}
commits-without-controller:
  scenario: commits-without-controller.yaml
  shows: {committed at 30 s: groups.billing.committed@30}
quorum-failover:
  shows: {leader: partitions.orders/0.leader, lost: records.lost}
quorum-lost:
  shows: {leader at 65 s: partitions.orders/0.leader@65, longest wait (ms): producers.app.latency_ms.max}
retention-by-size:
  set: ["topics.clicks.partitions=null", "topics.clicks.replication_factor=null", "topics.clicks.assignment=[[1, 2], [2, 1]]"]
  timer: 10
  shows: {log start: partitions.clicks/0.logs.1.log_start_offset, bytes: partitions.clicks/0.logs.1.size_bytes}
retention-by-time:
  timer: 5
  shows: {log start at 50 s: partitions.clicks/0.logs.1.log_start_offset@50, bytes: partitions.clicks/0.logs.1.size_bytes}
overtaken-by-retention:
  timer: 5
  shows: {skipped: groups.billing.skipped}
compaction:
  timer: 5
  shows: {early processed: consumers.early.processed, late processed: consumers.late.processed}
range:
  scenario: assignors.yaml
  shows: {worker-1 has: consumers.worker-1.assignment}
round-robin:
  scenario: assignors.yaml
  set: [consumers.worker.config.partition.assignment.strategy=roundrobin, consumers.late.config.partition.assignment.strategy=roundrobin]
  shows: {worker-1 has: consumers.worker-1.assignment}
eager-rebalance:
  shows: {fast has at 29 s: consumers.fast.assignment@29, redelivered: groups.app.redelivered}
cooperative-rebalance:
  shows: {fast has at 29 s: consumers.fast.assignment@29, redelivered: groups.app.redelivered}
static-membership:
  shows: {dynamic generation: groups.dynamic.generation, static generation: groups.static.generation}
rebalance-loop:
  shows: {generation: groups.worker.generation, redelivered: groups.worker.redelivered}
offset-reset:
  shows: {skipped: groups.billing.skipped}
delivery-timeout:
  shows: {errors: producers.app.errors}
follower-fetching:
  scenario: follower-fetching.yaml
  shows: {stays processed: consumers.stays.processed, returns processed: consumers.returns.processed}
acks-zero:
  shows: {lost: records.lost}
coordinator-crash:
  scenario: coordinator-crash.yaml
  shows: &moved {coordinator: groups.billing.coordinator, generation: groups.billing.generation, redelivered: groups.billing.redelivered}
offsets-one-replica:
  scenario: offsets-one-replica.yaml
  shows: {billing processed at 30 s: consumers.billing.processed@30, audit processed at 30 s: consumers.audit.processed@30}
offsets-under-min-isr:
  scenario: offsets-under-min-isr.yaml
  shows: {processed at 30 s: consumers.billing.processed@30, generation: groups.billing.generation}
single-broker:
  scenario: single-broker.yaml
  shows: {acked: producers.app.acked, processed: consumers.billing.processed}
lost-commits:
  scenario: lost-commits.yaml
  shows: {committed at 50 s: groups.billing.committed@50, redelivered: groups.billing.redelivered}
combined-node-crash:
  scenario: combined-node-crash.yaml
  shows: {leader: partitions.orders/0.leader, coordinator: groups.billing.coordinator, longest wait (ms): producers.app.latency_ms.max}
rack-with-majority:
  scenario: rack-with-majority.yaml
  shows: {leader at 30 s: partitions.orders/0.leader@30, ISR at 30 s: partitions.orders/1.isr@30}
dead-member:
  scenario: dead-member.yaml
  shows: {first has at 50 s: consumers.first.assignment@50, epoch: groups.billing.generation, redelivered: groups.billing.redelivered}
mixed-group:
  scenario: mixed-group.yaml
  shows: {protocol at 30 s: groups.billing.protocol@30, second has at 30 s: consumers.second.assignment@30, protocol: groups.billing.protocol}
consumer-protocol-deploy:
  scenario: consumer-protocol-deploy.yaml
  shows: {epoch: groups.billing.generation, redelivered: groups.billing.redelivered}
static-consumer-protocol:
  scenario: static-consumer-protocol.yaml
  shows: {first has at 20 s: consumers.first.assignment@20, epoch: groups.billing.generation}
consumer-protocol-failover:
  scenario: coordinator-crash.yaml
  set: [consumers.first.config.group.protocol=consumer, consumers.second.config.group.protocol=consumer, consumers.second.start=28s]
  shows: {coordinator: groups.billing.coordinator, epoch: groups.billing.generation, redelivered: groups.billing.redelivered}
exactly-once:
  scenario: exactly-once.yaml
  shows: {doubled at least once: processors.plain.duplicated, doubled exactly once: processors.exact.duplicated, aborted: records.aborted}
zombie-producer:
  scenario: zombie-producer.yaml
  shows: {errors: producers.old.errors, aborted: records.aborted, read: consumers.ledger.processed}
open-transaction:
  scenario: open-transaction.yaml
  shows: {last stable offset at 20 s: partitions.payments/0.last_stable_offset@20, aborted: records.aborted}
marker-lag:
  scenario: marker-lag.yaml
  shows: {commits by record: groups.by-record.committed, by position: groups.by-position.committed, aborted: records.aborted}
transaction-coordinator-crash:
  scenario: transaction-coordinator-crash.yaml
  shows: {copied: processors.copy.copied, doubled: processors.copy.duplicated, leader: partitions.out/0.leader}
zombie-processor:
  scenario: zombie-processor.yaml
  shows: {copied: processors.copy.copied, doubled: processors.copy.duplicated, aborted: records.aborted}
  differs:
    partitions.out/0.*@30: &linger "in one real run the zombie's last batch left just before its offsets were refused: [nominal costs](#brokers-and-controller) make the refusal come first"
    producers.copy.*@30: *linger
    records.aborted@30: *linger
zookeeper-controller-failover:
  set: ["topics.orders={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2]]}"]
  shows: {controller epoch: controller.epoch, longest wait (ms): producers.app.latency_ms.max}
zookeeper-cut-off-leader:
  shows: {leader: partitions.orders/0.leader, lost: records.lost, reordered: records.reordered}
zookeeper-brokers-fail:
  scenario: zookeeper-brokers-fail.yaml
  shows: {leader: partitions.orders/0.leader, leader epoch: partitions.orders/0.leader_epoch, lost: records.lost}
zookeeper-coordinator-crash:
  scenario: coordinator-crash.yaml
  set: [cluster.metadata=zookeeper, "topics.__consumer_offsets.assignment=[[2, 3, 1]]", "topics.orders.assignment=[[1, 3], [3, 1]]", timeline.0.duration=null]
  shows: *moved
reassignment:
  scenario: reassignment.yaml
  shows: {replicas: partitions.orders/0.replicas, leader epoch: partitions.orders/0.leader_epoch, last one's leader: partitions.orders/2.leader}
changing-settings:
  scenario: changing-settings.yaml
  shows: {errors: producers.app.errors, large records: producers.bulk.errors}
topic-lifecycle:
  scenario: topic-lifecycle.yaml
  shows: {partitions: cluster.partitions, generation: groups.reader.generation}
replace-broker:
  scenario: replace-broker.yaml
  shows: {brokers: cluster.brokers, new topic's ISR: partitions.audit/0.isr}
slow-network:
  scenario: slow-network.yaml
  shows: {longest wait (ms): producers.app.latency_ms.max}
timers:
  scenario: timers.yaml
  shows: {errors: producers.app.errors, generation: groups.billing.generation}
zookeeper-enable-unclean:
  scenario: zookeeper-enable-unclean.yaml
  shows: {leader at 30 s: partitions.orders/0.leader@30, lost: records.lost}
zookeeper-partial-racks:
  scenario: zookeeper-partial-racks.yaml
zookeeper-reassignment:
  scenario: reassignment.yaml
  set: [cluster.metadata=zookeeper, "cluster.config={zookeeper.session.timeout.ms: 6000}"]
  shows: {replicas: partitions.orders/0.replicas, leader epoch: partitions.orders/0.leader_epoch, last one's leader: partitions.orders/2.leader}
zookeeper-topic-lifecycle:
  scenario: topic-lifecycle.yaml
  set: [cluster.metadata=zookeeper]
  shows: {partitions: cluster.partitions, generation: groups.reader.generation}
zookeeper-replace-broker:
  scenario: replace-broker.yaml
  set: [cluster.metadata=zookeeper, "cluster.config={zookeeper.session.timeout.ms: 6000}"]
  shows: {brokers: cluster.brokers, new topic's ISR: partitions.audit/0.isr}
zookeeper-last-leader-stops:
  scenario: zookeeper-last-leader-stops.yaml
  shows: {leader at 20 s: partitions.orders/0.leader@20, leader: partitions.orders/0.leader, lost: records.lost}
zookeeper-stuck-deletion:
  scenario: zookeeper-stuck-deletion.yaml
  shows: {partitions at 20 s: cluster.partitions@20, last replicas: partitions.orders/3.replicas}
replay-offsets:
  scenario: replay-offsets.yaml
  shows: {processed: consumers.billing.processed, committed: groups.billing.committed}
producer-faults:
  scenario: producer-faults.yaml
  shows: {sent: producers.app.sent, acked: producers.app.acked}
racing-moves:
  scenario: racing-moves.yaml
  shows: {widened: partitions.widened/0.replicas, returned: partitions.returned/0.replicas}
zookeeper-racing-moves:
  scenario: racing-moves.yaml
  set: [cluster.metadata=zookeeper, "cluster.config={zookeeper.session.timeout.ms: 6000}"]
  shows: {widened: partitions.widened/0.replicas, leader epoch: partitions.widened/0.leader_epoch}
adding-partitions:
  set: ["topics.orders={assignment: [[1], [2]]}"]
  shows: {partitions: cluster.partitions, acked: producers.app.acked}
slow-follower:
  shows: {ISR: partitions.orders/0.isr, longest wait (ms): producers.app.latency_ms.max}
drain-broker:
  shows: {brokers: cluster.brokers, replicas: partitions.orders/0.replicas}
quick-leader-changes:
  shows: {leader epoch: partitions.orders/0.leader_epoch, lost: records.lost}
rack-loss:
  set: ["topics.orders={assignment: [[1, 3, 2], [3, 2, 4], [2, 4, 1], [4, 1, 3]]}", duration=90s]
  shows: {acked: producers.app.acked, ISR: partitions.orders/0.isr}
bundled-coordinator-crash:
  scenario: coordinator-crash
  set:
    - "topics.orders={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2]]}"
    - "topics.__consumer_offsets={assignment: [[1, 2, 3]], config: {cleanup.policy: compact}}"
  shows: {coordinator: groups.billing.coordinator, generation: groups.billing.generation}
bundled-exactly-once:
  scenario: exactly-once
  shows: {doubled at least once: processors.plain.duplicated, doubled exactly once: processors.exact.duplicated, aborted: records.aborted}
bundled-zombie-producer:
  scenario: zombie-producer
  shows: {errors: producers.old.errors, aborted: records.aborted}
bundled-open-transaction:
  scenario: open-transaction
  timer: 10
  shows: {last stable offset at 30 s: partitions.payments/0.last_stable_offset@30, aborted: records.aborted}
bundled-marker-lag:
  scenario: marker-lag
  shows: {committed: groups.ledger.committed, aborted: records.aborted}
deploy-eager:
  shows: {generation: groups.app.generation, redelivered: groups.app.redelivered}
deploy-cooperative:
  shows: {generation: groups.app.generation, redelivered: groups.app.redelivered}
log-append-time:
  scenario: log-append-time.yaml
  shows: {log start at 40 s: partitions.made/0.logs.1.log_start_offset@40, with LogAppendTime: partitions.appended/0.logs.1.log_start_offset@40}
quotas:
  scenario: quotas.yaml
  shows: {acked at 30 s: producers.app.acked@30, processed at 40 s: consumers.billing.processed@40, longest wait (ms): producers.app.latency_ms.max}
throttled-move:
  scenario: throttled-move.yaml
  shows: {records copied at 20 s: partitions.orders/0.logs.2.log_end_offset@20, in sync: partitions.orders/0.isr}
starved-move:
  scenario: starved-move.yaml
  shows: {records copied at 30 s: partitions.orders/0.logs.3.log_end_offset@30, in sync at 30 s: partitions.orders/0.isr@30, in sync: partitions.orders/0.isr}
full-disk:
  scenario: full-disk.yaml
  shows: {leader: partitions.orders/0.leader, fenced after a restart: brokers.1.fenced@30, in sync: partitions.orders/0.isr, lost: records.lost}
late-deletion:
  scenario: late-deletion.yaml
  shows: {leader at 20 s: partitions.orders/0.leader@20, after a restart: partitions.orders/0.leader@30, with a little room: partitions.orders/0.leader@40, with other files: partitions.orders/0.leader}
frozen-producer:
  scenario: frozen-producer.yaml
  shows: {errors: producers.app.errors}
zookeeper-two-brokers-fail:
  scenario: zookeeper-two-brokers-fail.yaml
  shows: {leader epoch: partitions.orders/0.leader_epoch, ISR: partitions.audit/0.isr, leader: partitions.audit/0.leader}
fan-out:
  set:
    - "topics.logins={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2], [2, 1, 3], [3, 2, 1]]}"
    - "topics.audit={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2], [1, 3, 2], [2, 1, 3], [3, 2, 1]]}"
  shows: {mailer-1 processed: consumers.mailer-1.processed, archive processed: consumers.archive.processed}
  differs:
    groups.*.committed.*: "auto-commits come a few tenths of a second apart: [a client starts in no time](#processes)"
hot-partition:
  set: ["topics.orders={assignment: [[1], [2], [1], [2]]}"]
  shows: {committed: groups.worker.committed}
  differs:
    groups.worker.committed.*: "the busy member falls a second behind: [each real commit takes some milliseconds longer](#brokers-and-controller), and its first record comes half a second later"
deploy-consumer-protocol:
  shows: {epoch: groups.app.generation, redelivered: groups.app.redelivered}
  differs:
    consumers.web-?.assignment@*: "partitions go to other members by design: [the uniform assignor's order](#groups)"
nothing-recent:
  scenario: nothing-recent.yaml
  shows: {processed: consumers.worker.processed, skipped: groups.worker.skipped}
delete-one-topic:
  scenario: delete-one-topic.yaml
  shows: {processed at 50 s: consumers.worker.processed@50, generation: groups.worker.generation}
static-leader-new-partition:
  scenario: static-leader-new-partition.yaml
  shows: {worker has: consumers.worker.assignment, generation: groups.worker.generation}
slow-successor:
  scenario: slow-successor.yaml
  shows: {leader: partitions.orders/0.leader, longest wait (ms): producers.app.latency_ms.max}
bundled-lost-commits:
  scenario: lost-commits
  set: ["topics.orders={assignment: [[1, 2, 3]]}"]
  shows: {redelivered: groups.billing.redelivered}
scaling-consumers:
  shows: {generation: groups.workers.generation, redelivered: groups.workers.redelivered}
bundled-offsets-one-replica:
  scenario: offsets-one-replica
  set: ["topics.orders={assignment: [[1, 2, 3], [2, 3, 1], [3, 1, 2]]}", producers.app.keys=6]
  shows: {processed at 100 s: consumers.billing.processed@100}
disk-full:
  shows: {leader at 120 s: partitions.orders/0.leader@120, sent at 120 s: producers.app.sent@120, ISR: partitions.orders/0.isr, lost: records.lost}
shared-quota:
  shows: {acked: producers.app-1.acked, errors: producers.app-1.errors}
  differs:
    producers.app-?.*: "milliseconds decide which producer gets how much of the quota, and [nominal costs](#brokers-and-controller) do not give Kafka's shares"
tight-throttle:
  shows: {ISR: partitions.orders/0.isr, records copied: partitions.orders/0.logs.3.log_end_offset}
late-timeout:
  scenario: late-timeout.yaml
  shows: {errors: producers.app.errors}
deposed-coordinator:
  scenario: deposed-coordinator.yaml
  shows: {offsets' leader: partitions.__consumer_offsets/0.leader, acked: producers.app.acked}
unclean-return:
  scenario: unclean-return.yaml
  shows: {ELR at 10 s: partitions.orders/0.elr@10, ELR: partitions.orders/0.elr}
last-member-dies:
  scenario: last-member-dies.yaml
  shows: {state: groups.reader.state, epoch: groups.reader.generation}
frozen-leader:
  scenario: frozen-leader.yaml
  shows: {leader: partitions.orders/0.leader, acked at 20 s: producers.app.acked@20, acked: producers.app.acked}
woken-consumer:
  scenario: woken-consumer.yaml
  shows: {state at 30 s: groups.reader.state@30, generation: groups.reader.generation}
removed-replicas:
  scenario: removed-replicas.yaml
  shows: {ELR: partitions.orders/0.elr, leader: partitions.orders/0.leader, leader if made with one: partitions.audit/0.leader}
only-broker-restarts:
  scenario: only-broker-restarts.yaml
  shows: {generation: groups.reader.generation}
rebootstrap-trigger:
  scenario: rebootstrap-trigger.yaml
  shows: {errors: producers.app.errors, with no recovery: producers.patient.errors}
acks-one-handover:
  scenario: acks-one-handover.yaml
  shows: {lost: records.lost, reordered: records.reordered}
young-classic-group:
  scenario: young-classic-group.yaml
  shows: {second up: consumers.second.up, members: groups.billing.members, protocol: groups.billing.protocol}
lone-overrun:
  scenario: lone-overrun.yaml
  shows: {processed: consumers.worker.processed, redelivered: groups.worker.redelivered}
first-partition-rules:
  scenario: first-partition-rules.yaml
  shows: {ELR of the wider one: partitions.orders/1.elr, ELR in a topic of its own: partitions.audit/0.elr}
slow-heartbeats:
  scenario: slow-heartbeats.yaml
  shows: {fenced at 20 s: brokers.1.fenced@20, on a quicker link: brokers.2.fenced@20}
stopping-follower:
  scenario: stopping-follower.yaml
  shows: {its log's end: partitions.orders/0.logs.1.log_end_offset, the leader's: partitions.orders/0.logs.2.log_end_offset}
zookeeper-stopping-leader:
  scenario: zookeeper-stopping-leader.yaml
  shows: {leader at 20 s: partitions.orders/0.leader@20, leader epoch: partitions.orders/0.leader_epoch}
paused-coordinator:
  scenario: paused-coordinator.yaml
  shows: {generation: groups.reader.generation}
cleared-elr:
  scenario: cleared-elr.yaml
  shows: {ELR at 20 s: partitions.orders/0.elr@20, the other topic's: partitions.audit/0.elr@20, and at the end: partitions.audit/0.elr}
late-handshake:
  scenario: late-handshake.yaml
  shows: {errors: producers.app.errors}
failed-log-dir:
  set: [cluster.config.replica.high.watermark.checkpoint.interval.ms=100]
  shows: {leader at 25 s: partitions.orders/0.leader@25, the other's: partitions.orders/1.leader@25, lost: records.lost}
failed-dir-with-replicas:
  scenario: failed-dir-with-replicas.yaml
  shows: &failed {leader at 20 s: partitions.led/0.leader@20, longest wait behind the follower (ms): producers.to-followed.latency_ms.max}
zookeeper-failed-dir:
  scenario: failed-dir-with-replicas.yaml
  set: [cluster.metadata=zookeeper]
  shows: *failed
only-dir-fails:
  scenario: only-dir-fails.yaml
  shows: {leader: partitions.orders/0.leader, longest wait (ms): producers.app.latency_ms.max}
failed-follower-dir:
  scenario: failed-follower-dir.yaml
  shows: {ISR at 10 s: partitions.orders/0.isr@10, longest wait (ms): producers.app.latency_ms.max}
lowered-min-isr:
  scenario: lowered-min-isr.yaml
  shows: &freed {high watermark at 30 s: partitions.orders/0.logs.1.high_watermark@30, at the end: partitions.orders/0.logs.1.high_watermark}
zookeeper-lowered-min-isr:
  scenario: lowered-min-isr.yaml
  set: [cluster.metadata=zookeeper, "cluster.config={zookeeper.session.timeout.ms: 4000}"]
  shows: *freed
fenced-commit:
  scenario: fenced-commit.yaml
  shows: {told by a commit: consumers.committer.processed, told by a heartbeat: consumers.beater.processed}
expired-offsets:
  scenario: expired-offsets.yaml
  shows: {late redelivered: groups.late.redelivered, prompt: groups.prompt.redelivered}
refused-members:
  scenario: refused-members.yaml
  shows: {classic members: groups.old.members, newer members: groups.new.members, strict processed: consumers.strict.processed}
full-buffer:
  scenario: full-buffer.yaml
  shows: {errors: producers.app.errors, large records: producers.large.errors}
uncontrolled-shutdown:
  scenario: uncontrolled-shutdown.yaml
  shows: &uncontrolled {longest wait (ms): producers.app.latency_ms.max, leader: partitions.orders/0.leader}
zookeeper-uncontrolled-shutdown:
  scenario: uncontrolled-shutdown.yaml
  set: [cluster.metadata=zookeeper]
  shows: *uncontrolled
expired-producers:
  scenario: expired-producers.yaml
  shows: &expired {idempotent acked: producers.app.acked, transactional: producers.payer.errors}
zookeeper-expired-producers:
  scenario: expired-producers.yaml
  set: [cluster.metadata=zookeeper]
  shows: *expired
  differs:
    partitions.payments/0.*: &older "the producer of Kafka 3.9 aborts and carries on, where [that of 4.1 fails for good](#control-plane)"
    producers.payer.*: *older
undeletable-topic:
  scenario: undeletable-topic.yaml
  shows: {partitions: cluster.partitions, acked: producers.app.acked}
remade-topic:
  scenario: remade-topic.yaml
  shows: {processed: consumers.reader.processed}
truncated-under-reader:
  scenario: truncated-under-reader.yaml
  shows: {lost: records.lost, lenient processed: consumers.lenient.processed, strict: consumers.strict.processed}
follower-behind-retention:
  scenario: follower-behind-retention.yaml
  shows: {follower's log start: partitions.clicks/0.logs.2.log_start_offset, ISR: partitions.clicks/0.isr}
transactions-leader-crash:
  scenario: transactions-leader-crash.yaml
  shows: &committed {read: consumers.reader.processed, aborted: records.aborted}
zookeeper-transactions:
  scenario: transactions-leader-crash.yaml
  set: [cluster.metadata=zookeeper, "cluster.config={zookeeper.session.timeout.ms: 4000, group.initial.rebalance.delay.ms: 0}"]
  shows: *committed
patient-fetch:
  scenario: patient-fetch.yaml
  shows: {processed at 10 s: consumers.patient.processed@10, at 20 s: consumers.patient.processed@20}
idle-connections:
  scenario: idle-connections.yaml
  shows: {lost: records.lost, generation: groups.reader.generation}
compaction-lags:
  scenario: compaction-lags.yaml
  shows: {left if held: consumers.of-held.processed, if hurried: consumers.of-hurried.processed}
no-migration:
  scenario: no-migration.yaml
  shows: {members: groups.app.members, protocol: groups.app.protocol}
stop-without-controller:
  scenario: stop-without-controller.yaml
  shows: {acked at 20 s: producers.app.acked@20, leader: partitions.orders/0.leader}
start-without-controller:
  scenario: start-without-controller.yaml
  shows: {ISR at 30 s: partitions.orders/0.isr@30, ISR: partitions.orders/0.isr}
zookeeper-outage:
  scenario: zookeeper-outage.yaml
  shows: {leader: partitions.orders/0.leader, longest wait (ms): producers.app.latency_ms.max}
last-dir-in-sync:
  scenario: last-dir-in-sync.yaml
  shows: &last {leader at 30 s: partitions.orders/0.leader@30, leader: partitions.orders/0.leader, lost: records.lost}
zookeeper-last-dir-in-sync:
  scenario: last-dir-in-sync.yaml
  set: [cluster.metadata=zookeeper]
  shows: *last
  differs:
    partitions.orders/0.leader_epoch@*: "a new controller found the restarting broker gone, which took one more epoch: [a broker starts in no time](#processes)"
missing-topics:
  scenario: missing-topics.yaml
  shows: {errors: producers.early.errors, for the partition: producers.astray.errors}
stuck-commits:
  scenario: stuck-commits.yaml
  shows: {failed commits: consumers.reader.failed_commits, processed: consumers.reader.processed}
move-to-dead-broker:
  scenario: move-to-dead-broker.yaml
  shows: &waiting {replicas at 20 s: partitions.orders/0.replicas@20, replicas: partitions.orders/0.replicas}
zookeeper-move-to-dead-broker:
  scenario: move-to-dead-broker.yaml
  set: [cluster.metadata=zookeeper]
  shows: *waiting
overrun-consumer-protocol:
  scenario: overrun-consumer-protocol.yaml
  shows: {redelivered: groups.app.redelivered, epoch: groups.app.generation}
processor-output-crash:
  scenario: processor-output-crash.yaml
  shows: {copied: processors.copy.copied, doubled: processors.copy.duplicated}
transactions-under-min-isr:
  scenario: transactions-under-min-isr.yaml
  shows: {last stable offset at 20 s: partitions.payments/0.last_stable_offset@20, aborted: records.aborted}
one-in-flight:
  scenario: one-in-flight.yaml
  shows: {duplicated: records.duplicated, reordered: records.reordered}
voters-roll:
  scenario: voters-roll.yaml
  shows: {leader: partitions.orders/0.leader, lost: records.lost}
retention-over-transaction:
  scenario: retention-over-transaction.yaml
  shows: {last stable offset: partitions.payments/0.last_stable_offset, read: consumers.reader.processed}
