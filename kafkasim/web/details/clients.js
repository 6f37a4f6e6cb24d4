// The details of a producer, a consumer and a group.

import { acksOf, copiesOf, freeName, isProcessor, membersByGroup } from "../cluster.js";
import { change, makeChange, orToast } from "../commands.js";
import { openAction } from "../dialogs/actions.js";
/** @import {ConsumerSettings, ProducerSettings, Snapshot} from "../types.js" */
import { settingsButton } from "../dialogs/settings.js";
import { ACKS, ticksIn } from "../dialogs/setup-rules.js";
import { h } from "../lib/dom.js";
import { count, duration, listing, topicOf } from "../lib/format.js";
import { button, choice, field } from "../lib/widgets.js";
import { select } from "../store.js";
import { TERMS, term } from "../terms.js";
import { groupWait, producerWait, recordWait, waitNotice } from "../waits.js";
import { facts, faultControls, link, table } from "./parts.js";
import { attempt, remarksOn, setting } from "./setting.js";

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
  return h(
    "div.actions",
    null,
    settingsButton({ target }),
    button("close", `Remove ${target}`, remove, { class: "danger" }),
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {string} name
 * @returns {[string, string | number][]}
 */
function copyFacts(snapshot, name) {
  const copies = copiesOf(snapshot, name);
  if (!copies) return [];
  return [
    ["Writes to", copies.output],
    ["Copied", copies.copied],
    ["Copied twice", copies.duplicated],
    ["Never copied", copies.missing],
  ];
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
    waitNotice(producerWait(snapshot, name)),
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
  const about = isProcessor(snapshot, name) ? TERMS.processor : TERMS.producer;
  return { title: name, about: producer.external ? EXTERNAL : about, body };
}

/**
 * @param {Snapshot} snapshot
 * @param {string} target
 * @param {ProducerSettings} settings
 */
function producerControls(snapshot, target, { interval, config }) {
  const remarks = remarksOn("acks", "Changing it restarts the producer.");
  const setAcks = (/** @type {string} */ acks) =>
    attempt("acks", () => change({ action: "set_config", target, config: { acks } }));
  const setInterval = (/** @type {string} */ ticks) =>
    change({
      action: "update_client",
      target,
      ...(ticks ? { interval: ticksIn(ticks, "interval") } : { rate: 0 }),
    });
  return [
    !isProcessor(snapshot, target) &&
      setting("Producing interval (ticks)", inTicks(interval, snapshot), setInterval, {
        hint: "Empty sends nothing.",
      }),
    field(
      "acks",
      "acks",
      // After a refusal, a new one shows the value that is still in force.
      (props) => choice(ACKS, acksOf(config), setAcks, { ...props, key: remarks.problem }),
      remarks,
    ),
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
    waitNotice(recordWait(snapshot, name) ?? groupWait(snapshot, group ?? "")),
    facts(
      group !== null && [
        term("consumer group", "Member of"),
        link(group, { kind: "group", name: group }),
      ],
      [term("partition", "Reads"), listing(consumer.assignment) || "nothing"],
      ["Processed", consumer.processed],
      ...copyFacts(snapshot, name),
    ),
    controlled && consumerControls(snapshot, name, settings),
  ];
  const about = isProcessor(snapshot, name) ? TERMS.processor : TERMS.consumer;
  return { title: name, about: consumer.external ? EXTERNAL : about, body };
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
    if (group === settings.group) return null;
    const name = freeName(snapshot, "consumer");
    await change({ action: "add_consumer", name, ...settings, group });
    await change({ action: "remove_client", target });
    select({ kind: "consumer", name });
    return null;
  }
  return [
    setting("Consume interval (ticks)", inTicks(settings.interval, snapshot), (ticks) =>
      update({ interval: ticksIn(ticks, "interval") }),
    ),
    setting(
      "Commit interval (records)",
      settings.commit_every ?? "",
      (records) => update({ commit_every: records }),
      { hint: settings.commit_every === null ? `For now it commits ${when}.` : undefined },
    ),
    !isProcessor(snapshot, target) &&
      setting("Group", settings.group, move, {
        hint: "A new consumer takes its place in that group.",
      }),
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
  const owned = new Set(members.flatMap(([, member]) => member.assignment));
  const topics = new Set([
    ...[...owned, ...Object.keys(group.committed)].map(topicOf),
    ...members.flatMap(([member]) => snapshot.settings.consumers[member]?.topics ?? []),
  ]);
  const offset = (/** @type {unknown} */ value) => (typeof value === "number" ? count(value) : "–");
  const body = [
    waitNotice(groupWait(snapshot, name)),
    facts(
      [term("rebalance", "State"), group.state],
      [term("coordinator", "Coordinator"), group.coordinator ?? "none"],
      ["Protocol", group.protocol],
      [term("generation", "Generation"), group.generation],
      [term("lag", "Lag"), group.lag && `${count(group.lag)}, ${duration(group.lag_seconds)} old`],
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
      Object.keys(report.partitions).filter((partition) => topics.has(topicOf(partition))),
      (partition) => [
        partition,
        offset(group.committed[partition]),
        owned.has(partition) ? offset(tails[partition]?.positions[name]) : "unread",
        offset(report.partitions[partition].high_watermark),
      ],
    ),
    table(["Consumer", "Partitions"], members, ([member, { assignment }]) => [
      link(member, { kind: "consumer", name: member }),
      count(assignment.length),
    ]),
    h(
      "div.actions",
      null,
      settingsButton({ group: name }),
      button("restart", "Reset offsets…", () => openAction("reset_offsets", { group: name })),
      button(
        "close",
        "Delete the group",
        () => makeChange({ action: "delete_group", group: name }),
        { class: "danger" },
      ),
    ),
  ];
  return { title: `group ${name}`, about: TERMS["consumer group"], body };
}
