// Adds a client to the running cluster.

import { freeName } from "../cluster.js";
import { change } from "../commands.js";
import { button, choice, field } from "../lib/widgets.js";
import { store } from "../store.js";
import { TERMS } from "../terms.js";
/** @import {Refusal} from "../api.js" */
import { openAction } from "./actions.js";
import { showForm } from "./dialog.js";
import { hasTopic, textField, topicField } from "./fields.js";
import { ACKS, consumerSpec, producerSpec } from "./setup-rules.js";

/** @param {FormData} data */
const entered = (data) =>
  Object.fromEntries([...data].map(([name, text]) => [name, String(text).trim()]));

/** @param {string} action */
const everyOption = (action) => button(null, "Every option…", () => openAction(action));

export function addConsumer() {
  if (!store.snapshot || !hasTopic()) return;
  const group = Object.keys(store.snapshot.report.groups)[0] ?? "A";
  const free = freeName(store.snapshot, "consumer");
  const topics = topicField();
  const fields = (/** @type {Refusal | null} */ refusal) => [
    textField("name", "Name", free, undefined, refusal),
    topics,
    textField("group", "Group", group, TERMS["consumer group"], refusal),
    textField(
      "interval",
      "Consume interval (ticks)",
      "1",
      "The time that it spends on each record.",
      refusal,
    ),
    textField(
      "commit_every",
      "Commit interval (records)",
      "1",
      "It commits after this many.",
      refusal,
    ),
    everyOption("add_consumer"),
  ];
  /** @param {FormData} data */
  async function submit(data) {
    const { name, topic, group, interval, commit_every: commit } = entered(data);
    return change({
      action: "add_consumer",
      name,
      ...consumerSpec(topic, { group, interval, commit }),
    });
  }
  showForm({ title: "Add a consumer", verb: "Add", fields, submit });
}

export function addProducer() {
  if (!store.snapshot || !hasTopic()) return;
  const free = freeName(store.snapshot, "producer");
  const topics = topicField();
  const fields = (/** @type {Refusal | null} */ refusal) => [
    textField("name", "Name", free, undefined, refusal),
    topics,
    textField("interval", "Producing interval (ticks)", "1", "The time between records.", refusal),
    textField("keys", "Keys", "8", "How many it takes turns with. 0 sends null keys.", refusal),
    field(
      "acks-choice",
      "acks",
      (props) => choice(ACKS, "all", () => {}, { ...props, name: "acks" }),
      {
        hint: TERMS.acks,
      },
    ),
    everyOption("add_producer"),
  ];
  /** @param {FormData} data */
  async function submit(data) {
    const { name, topic, interval, keys, acks } = entered(data);
    return change({
      action: "add_producer",
      name,
      ...producerSpec(topic, { interval, keys, acks }),
    });
  }
  showForm({ title: "Add a producer", verb: "Add", fields, submit });
}
