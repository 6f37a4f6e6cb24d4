// The details of a producer, a consumer and a group.

/** @import {ConsumerSettings, ProducerSettings, Snapshot} from "../types.js" */
import { acksOf, freeName, membersByGroup } from "../cluster.js";
import { change, orToast } from "../commands.js";
import { ACKS } from "../dialogs/setup-rules.js";
import { count, duration, listing } from "../lib/format.js";
import { button, choice, field } from "../lib/widgets.js";
import { select, store } from "../store.js";
import { TERMS, term } from "../terms.js";
import { attempt, facts, faultControls, link, setting, table } from "./parts.js";

const EXTERNAL = "A real Kafka client. Its own program decides what it does.";

/**
 * @param {number | null} seconds
 * @param {Snapshot} snapshot
 */
function inTicks(seconds, { settings }) {
  return seconds === null ? "" : Number((seconds / settings.tick).toPrecision(4));
}

/** @param {string} target */
function removeButton(target) {
  const remove = () =>
    orToast(change({ action: "remove_client", target }).then(() => select(null)));
  return button("close", `Remove ${target}`, remove, { class: "danger" });
}

/**
 * A processor has a card among the producers and one among the consumers.
 * @param {Snapshot} snapshot
 * @param {string} name
 */
function isProcessor(snapshot, name) {
  return Object.hasOwn(snapshot.settings.processors, name);
}

/**
 * @param {Snapshot} snapshot
 * @param {string} name
 */
export function producerPage(snapshot, name) {
  const producer = snapshot.report.producers[name];
  const settings = snapshot.settings.producers[name];
  if (!producer) return null;
  const controlled = settings && !producer.external;
  const { p50, p99 } = producer.latency_ms;
  const body = [
    (controlled || producer.external) && faultControls(snapshot.report, name, producer),
    facts(
      Boolean(settings) && [term("topic", "Topics"), listing(settings.topics)],
      ["Acknowledged", producer.acked],
      ["Waiting", producer.pending],
      ["Failed", producer.failed],
      ["Latency, p50 and p99", `${duration(p50 / 1000)}, ${duration(p99 / 1000)}`],
    ),
    table(["Error", "Records"], Object.entries(producer.errors), ([error, n]) => [error, count(n)]),
    controlled && producerControls(snapshot, name, settings),
  ];
  return { title: name, about: producer.external ? EXTERNAL : TERMS.producer, body };
}

/**
 * @param {Snapshot} snapshot
 * @param {string} target
 * @param {ProducerSettings} settings
 */
function producerControls(snapshot, target, { interval, config }) {
  const setAcks = (/** @type {string} */ acks) =>
    attempt("acks", change({ action: "set_config", target, config: { acks } }));
  const setInterval = (/** @type {string} */ ticks) =>
    change({
      action: "update_client",
      target,
      ...(ticks ? { interval: `${ticks} ticks` } : { rate: 0 }),
    });
  return [
    !isProcessor(snapshot, target) &&
      setting(
        "Producing interval (ticks)",
        inTicks(interval, snapshot),
        setInterval,
        "Empty sends nothing.",
      ),
    field("acks", "acks", (props) => choice(ACKS, acksOf(config), setAcks, props), {
      hint: "Changing it restarts the producer.",
      problem: store.problems.get("acks"),
    }),
    removeButton(target),
  ];
}

/**
 * @param {Snapshot} snapshot
 * @param {string} name
 */
export function consumerPage(snapshot, name) {
  const consumer = snapshot.report.consumers[name];
  const settings = snapshot.settings.consumers[name];
  if (!consumer) return null;
  const controlled = settings && !consumer.external;
  const { group } = consumer;
  const body = [
    (controlled || consumer.external) && faultControls(snapshot.report, name, consumer),
    facts(
      group !== null && [
        term("consumer group", "Member of"),
        link(group, { kind: "group", name: group }),
      ],
      [term("partition", "Reads"), listing(consumer.assignment) || "nothing"],
      ["Processed", consumer.processed],
    ),
    controlled && consumerControls(snapshot, name, settings),
  ];
  return { title: name, about: consumer.external ? EXTERNAL : TERMS.consumer, body };
}

/**
 * @param {Snapshot} snapshot
 * @param {string} target
 * @param {ConsumerSettings} settings
 */
function consumerControls(snapshot, target, settings) {
  const update = (/** @type {object} */ fields) =>
    change({ action: "update_client", target, ...fields });
  const when = isProcessor(snapshot, target) ? "after each poll" : "on a timer";
  /** @param {string} group */
  async function move(group) {
    if (group === settings.group) return;
    const name = freeName(snapshot, "consumer");
    await change({ action: "add_consumer", name, ...settings, group });
    await change({ action: "remove_client", target });
    select({ kind: "consumer", name });
  }
  return [
    setting("Consume interval (ticks)", inTicks(settings.interval, snapshot), (ticks) =>
      update({ interval: `${ticks} ticks` }),
    ),
    setting(
      "Commit interval (records)",
      settings.commit_every ?? "",
      (records) => update({ commit_every: records }),
      settings.commit_every === null ? `For now it commits ${when}.` : undefined,
    ),
    !isProcessor(snapshot, target) &&
      setting("Group", settings.group, move, "A new consumer takes its place in that group."),
    removeButton(target),
  ];
}

/**
 * @param {Snapshot} snapshot
 * @param {string} name
 */
export function groupPage(snapshot, name) {
  const { report, tails } = snapshot;
  if (!Object.hasOwn(report.groups, name)) return null;
  const group = report.groups[name];
  const members = membersByGroup(snapshot).get(name) ?? [];
  const read = new Set([
    ...members.flatMap(([, m]) => m.assignment),
    ...Object.keys(group.committed),
  ]);
  const offset = (/** @type {unknown} */ value) => (typeof value === "number" ? count(value) : "–");
  const body = [
    facts(
      [term("rebalance", "State"), group.state],
      [term("generation", "Generation"), group.generation],
      [term("lag", "Lag"), `${count(group.lag)}, ${duration(group.lag_seconds)} old`],
      ["Processed", group.processed],
      [term("redelivered", "Redelivered"), group.redelivered],
      [term("skipped", "Skipped"), group.skipped],
    ),
    table(
      [
        "Partition",
        term("commit", "Commit"),
        term("position", "Position"),
        term("high watermark", "End"),
      ],
      Object.keys(report.partitions).filter((partition) => read.has(partition)),
      (partition) => [
        partition,
        offset(group.committed[partition]),
        offset(tails[partition]?.positions[name]),
        offset(report.partitions[partition].high_watermark),
      ],
    ),
    table(["Consumer", "Partitions"], members, ([member, { assignment }]) => [
      link(member, { kind: "consumer", name: member }),
      count(assignment.length),
    ]),
  ];
  return { title: `group ${name}`, about: TERMS["consumer group"], body };
}
