// The details of a replica, and of one record on its way through the cluster.

/** @import {Progress, RecordSelection, ReplicaSelection} from "../types.js" */
/** @import {SentSelection, Snapshot} from "../types.js" */
import { colourOf } from "../canvas/palette.js";
import { roleOf } from "../cluster.js";
import { change } from "../commands.js";
import { h } from "../lib/dom.js";
import { brokerName, bytes, count, listing, plural, topicOf } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { complaint } from "../lib/widgets.js";
import { store } from "../store.js";
import { TERMS, term } from "../terms.js";
import { facts, link, setting, table } from "./parts.js";

const LONGEST_SHOWN = 1000;

/** @param {string | null} key */
function keyLabel(key) {
  const swatch = h("i.swatch", { style: { background: colourOf(key) } });
  return h("span.key", null, swatch, key === null ? h("em", null, "null") : key.slice(0, 200));
}

/**
 * @param {Snapshot} snapshot
 * @param {ReplicaSelection} selected
 */
export function replicaPage({ report, settings }, { partition: name, broker }) {
  const partition = report.partitions[name];
  if (!partition?.replicas.includes(broker)) return null;
  const log = partition.logs[broker];
  const role = roleOf(partition, broker);
  const topic = topicOf(name);
  const { partitions, min_insync_replicas: minimum } = settings.topics[topic] ?? {};
  const body = [
    facts(
      ["Role", role],
      [term("replica", "Replicas"), listing(partition.replicas)],
      [term("ISR"), listing(partition.isr) || "none"],
      [term("leader epoch", "Leader epoch"), partition.leader_epoch],
      [term("log start offset", "Log start offset"), log?.log_start_offset],
      [term("high watermark", "High watermark"), log?.high_watermark],
      [term("log end offset", "Log end offset"), log?.log_end_offset],
      [
        term("segment", "On disk"),
        log && `${plural(log.segments, "segment")}, ${bytes(log.size_bytes)}`,
      ],
    ),
    table(
      [term("offset", "Offset"), term("key", "Key"), "Committed"],
      store.detail?.records?.toReversed() ?? [],
      ({ offset, key, committed, marker }) => [
        link(String(offset), { kind: "record", partition: name, broker, offset }),
        marker ? `${marker} marker` : keyLabel(key),
        committed ? "yes" : "not yet",
      ],
    ),
    setting(
      `Partitions of ${topic}`,
      partitions,
      (total) => change({ action: "add_partitions", topic, partitions: total }),
      "Kafka can add partitions, but never remove them.",
    ),
    setting(
      "min.insync.replicas",
      minimum,
      (value) => change({ action: "set_config", topic, config: { "min.insync.replicas": value } }),
      TERMS["min.insync.replicas"],
    ),
  ];
  return { title: `${name} on ${brokerName(broker)}`, about: TERMS[role], body };
}

/** @param {[boolean, string][]} steps */
function journey(steps) {
  const items = steps.map(([done, text]) =>
    h("li", { class: done && "done" }, icon(done ? "check" : "waiting"), h("span", null, text)),
  );
  return h("ol.journey", { "aria-label": "Its journey" }, items);
}

/**
 * @param {Snapshot} snapshot
 * @param {SentSelection} sent
 */
export function sentPage({ clock }, { topic, key, value }) {
  const why = clock.paused ? "The clock is paused: play or step." : "No leader has taken it yet.";
  const body = [
    facts([term("topic", "Topic"), topic], [term("key", "Key"), keyLabel(key)]),
    h("pre", null, value),
    journey([
      [true, "Handed to console-producer"],
      [false, why],
    ]),
  ];
  return { title: "Your record", about: TERMS.record, body };
}

/**
 * @param {Snapshot} snapshot
 * @param {RecordSelection} selected
 */
export function recordPage(snapshot, selected) {
  const { partition, offset } = selected;
  if (!snapshot.report.partitions[partition]) return null;
  const page = { title: `${partition}, offset ${offset}`, about: TERMS.record };
  if (!store.detail) return { ...page, body: null };
  const { records, progress, problem } = store.detail;
  const record = records?.find((found) => found.offset === offset);
  if (!record || !progress) {
    const gone = "This log no longer has it: it was truncated, compacted or deleted.";
    return { ...page, body: complaint(problem ?? gone) };
  }
  const size = record.value === null ? "null" : plural(record.value_size ?? 0, "byte");
  const body = [
    facts(
      [term("key", record.key_encoding ? "Key, in base64" : "Key"), keyLabel(record.key)],
      [term("leader epoch", "Leader epoch"), count(record.leader_epoch)],
      [record.value_encoding ? "Value, in base64" : "Value", size],
    ),
    record.value && h("pre", null, record.value.slice(0, LONGEST_SHOWN)),
    journey([
      [true, `Sent by ${record.producer.split("~")[0]}`],
      ...steps(snapshot, selected, progress),
    ]),
  ];
  return { ...page, body };
}

/**
 * @param {Snapshot} snapshot
 * @param {RecordSelection} selected
 * @param {Progress} progress
 * @returns {Generator<[boolean, string]>}
 */
function* steps({ report, settings }, { partition, offset }, progress) {
  const state = report.partitions[partition];
  const isLeader = (/** @type {number} */ broker) => Number(broker === state.leader);
  for (const broker of state.replicas.toSorted((a, b) => isLeader(b) - isLeader(a))) {
    const has = progress.replicas.includes(broker);
    yield [has, `${has ? "Stored on" : "Not on"} ${brokerName(broker)} (${roleOf(state, broker)})`];
  }
  const { committed, acked } = progress;
  yield [committed, committed ? "Under the high watermark" : "Not yet visible to consumers"];
  yield [acked, acked ? "Acknowledged to the producer" : "Not acknowledged"];
  const subscribed = Object.values(settings.consumers)
    .filter(({ topics }) => topics.includes(topicOf(partition)))
    .map(({ group }) => group);
  for (const [name, group] of Object.entries(report.groups)) {
    if (!subscribed.includes(name) && !(partition in group.committed)) continue;
    const processed = progress.processed_by.includes(name);
    const passed = committed && group.committed[partition] > offset;
    yield [processed, `${processed ? "Processed" : "Not processed"} by group ${name}`];
    yield [passed, `${passed ? "Committed" : "Not committed"} by group ${name}`];
  }
}
