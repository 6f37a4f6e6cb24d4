// The details of a replica, and of one record on its way through the cluster.

/** @import {Progress, RecordSelection, ReplicaSelection} from "../types.js" */
/** @import {SentSelection, Snapshot, StoredRecord} from "../types.js" */
import { colourOf } from "../canvas/palette.js";
import { CONSOLE_PRODUCER, roleOf } from "../cluster.js";
import { change } from "../commands.js";
import { openAction } from "../dialogs/actions.js";
import { settingsButton } from "../dialogs/settings.js";
import { h } from "../lib/dom.js";
import {
  brokerName,
  bytes,
  clockTime,
  count,
  legible,
  listing,
  plural,
  topicOf,
} from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button, complaint } from "../lib/widgets.js";
import { store } from "../store.js";
import { TERMS, term } from "../terms.js";
import { waitNotice, whyRefused } from "../waits.js";
import { LATEST_RECORDS } from "./load.js";
import { facts, link, table } from "./parts.js";
import { minimumRemark, setting } from "./setting.js";

const LONGEST_SHOWN = 1000;

/** @param {string | null} key */
function keyLabel(key) {
  const swatch = h("i.swatch", { style: { background: colourOf(key) } });
  return h(
    "span.key",
    null,
    swatch,
    key === null ? h("em", null, "null") : legible(key.slice(0, 200)),
  );
}

/**
 * @param {Snapshot} snapshot
 * @param {ReplicaSelection} selected
 */
export function replicaPage(snapshot, { partition: name, broker }) {
  const { report, settings } = snapshot;
  const partition = report.partitions[name];
  if (!partition?.replicas.includes(broker)) return null;
  const log = partition.logs[broker];
  const role = roleOf(partition, broker);
  const topic = topicOf(name);
  const { partitions, min_insync_replicas: minimum } = settings.topics[topic] ?? {};
  const retention = settings.retention[topic];
  /** @type {(key: string, value: number, hint?: string) => import("../lib/dom.js").View} */
  const config = (key, value, hint) =>
    setting(
      key,
      value,
      (text) => change({ action: "set_config", topic, config: { [key]: text || null } }),
      { hint },
    );
  const stable = partition.last_stable_offset;
  const body = [
    h(
      "div.pairs",
      null,
      facts(
        ["Role", role],
        [term("replica", "Replicas"), listing(partition.replicas)],
        [term("ISR"), listing(partition.isr) || "none"],
        [term("leader epoch", "Leader epoch"), partition.leader_epoch],
        [term("segment", "Segments"), log && `${count(log.segments)}, ${bytes(log.size_bytes)}`],
      ),
      facts(
        [term("log start offset", "Log start offset"), log?.log_start_offset],
        stable < partition.high_watermark && [term("last stable offset", "Last stable"), stable],
        [term("high watermark", "High watermark"), log?.high_watermark],
        [term("log end offset", "Log end offset"), log?.log_end_offset],
        ["Cleanup", retention?.policy.join(", ") || "none"],
      ),
    ),
    h("details", null, h("summary", null, "Latest records"), latestRecords(snapshot, name, broker)),
    h(
      "div.actions",
      null,
      settingsButton({ topic }, "Topic settings"),
      button(null, "Reassign…", () =>
        openAction("reassign", { partition: name, replicas: partition.replicas.join(", ") }),
      ),
      button(null, "Delete topic…", () => openAction("delete_topic", { topic }), {
        class: "danger",
      }),
    ),
    h(
      "div.pairs",
      null,
      config("retention.ms", retention?.ms),
      config("retention.bytes", retention?.bytes),
      setting(`Partitions of ${topic}`, partitions, (total) =>
        change({ action: "add_partitions", topic, partitions: total }),
      ),
      config("min.insync.replicas", minimum, minimumRemark(topic)),
    ),
  ];
  return { title: `${name} on ${brokerName(broker)}`, about: TERMS[role], body };
}

/**
 * @param {Snapshot} snapshot
 * @param {string} partition
 * @param {number} broker
 */
function latestRecords({ tails }, partition, broker) {
  const tail = tails[partition]?.logs[broker];
  /** @type {Pick<StoredRecord, "offset" | "key" | "committed" | "marker" | "transaction">[]} */
  const drawn = (tail?.records.slice(-LATEST_RECORDS) ?? []).map(([offset, key]) => {
    return { offset, key, committed: offset < tail.high_watermark };
  });
  return table(
    [term("offset", "Offset"), term("key", "Key"), "Committed"],
    (store.detail?.records ?? drawn).toReversed(),
    ({ offset, key, committed, marker, transaction }) => [
      link(String(offset), { kind: "record", partition, broker, offset }),
      marker ? `${marker} marker` : keyLabel(key),
      committed ? (transaction && `transaction ${transaction}`) || "yes" : "not yet",
    ],
  );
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
export function sentPage(snapshot, sent) {
  const { why, wait } = fateOf(snapshot, sent);
  const body = [
    facts([term("topic", "Topic"), sent.topic], [term("key", "Key"), keyLabel(sent.key)]),
    h("pre", null, sent.value),
    journey([
      [true, `Handed to ${CONSOLE_PRODUCER}`],
      [false, why],
    ]),
    waitNotice(wait ?? null),
  ];
  return { title: "Your record", about: TERMS.record, body };
}

/**
 * Why no log has a record that somebody sent.
 * @param {Snapshot} snapshot
 * @param {SentSelection} sent
 */
function fateOf({ clock, moment, report, settings }, { at, before }) {
  const producer = report.producers[CONSOLE_PRODUCER];
  const error = Object.keys(producer?.errors ?? {}).findLast(
    (name) => producer.errors[name] > (before?.errors[name] ?? 0),
  );
  // It ends after those that were waiting when it was sent.
  const ended = producer && producer.sent - producer.pending > (before?.sent ?? 0);
  if (error && (ended || !producer.pending)) {
    return { why: `Failed with ${error}. The producer gave up, and no log has it.` };
  }
  const { retrying } = moment.clients[CONSOLE_PRODUCER] ?? {};
  if (!retrying && clock.paused && report.time <= at) {
    return { why: "The clock is paused: play or step." };
  }
  const why = retrying ? whyRefused(report, settings, retrying) : "No leader has taken it yet.";
  const until = at + (settings.producers[CONSOLE_PRODUCER]?.delivery_timeout ?? 0);
  const text = `The producer keeps trying for delivery.timeout.ms, until ${clockTime(until)}.`;
  return {
    why,
    wait: report.time > at + 0.5 && until > report.time ? { brief: "", text, until } : null,
  };
}

/**
 * @param {Snapshot} snapshot
 * @param {RecordSelection} selected
 */
export function recordPage(snapshot, selected) {
  const { partition, offset } = selected;
  if (!snapshot.report.partitions[partition]) return null;
  const page = { title: `${partition}, offset ${offset}`, about: TERMS.record };
  if (store.past)
    return {
      ...page,
      body: h("p", null, "A record opens only in the present. Press Now, or Go on from here."),
    };
  if (!store.detail?.records && !store.detail?.problem) return { ...page, body: null };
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
      Boolean(record.transaction) && [term("transaction", "Transaction"), record.transaction],
      Boolean(record.marker) && [term("transaction", "Marker"), record.marker],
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
