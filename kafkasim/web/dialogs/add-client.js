// Adds a client to the running cluster.

import { freeName } from "../cluster.js";
import { change } from "../commands.js";
import { choice, field } from "../lib/widgets.js";
import { store } from "../store.js";
import { TERMS } from "../terms.js";
import { showForm } from "./dialog.js";
import { hasTopic, textField, topicField } from "./send.js";
import { ACKS, consumerSpec, producerSpec } from "./setup-rules.js";

/** @param {FormData} data */
const entered = (data) =>
  Object.fromEntries([...data].map(([name, text]) => [name, String(text).trim()]));

export function addConsumer() {
  if (!store.snapshot || !hasTopic()) return;
  const group = Object.keys(store.snapshot.report.groups)[0] ?? "A";
  const fields = [
    textField("name", "Name", freeName(store.snapshot, "consumer")),
    topicField(),
    textField("group", "Group", group, TERMS["consumer group"]),
    textField(
      "interval",
      "Consume interval (ticks)",
      "1",
      "The time that it spends on each record.",
    ),
    textField("commit", "Commit interval (records)", "1", "It commits after this many."),
  ];
  /** @param {FormData} data */
  function submit(data) {
    const { name, topic, group, interval, commit } = entered(data);
    return change({
      action: "add_consumer",
      name,
      ...consumerSpec(topic, { group, interval, commit }),
    });
  }
  showForm({ title: "Add a consumer", verb: "Add", fields: () => fields, submit });
}

export function addProducer() {
  if (!store.snapshot || !hasTopic()) return;
  const fields = [
    textField("name", "Name", freeName(store.snapshot, "producer")),
    topicField(),
    textField("interval", "Producing interval (ticks)", "1", "The time between records."),
    textField("keys", "Keys", "8", "How many it takes turns with. 0 sends null keys."),
    field(
      "acks-choice",
      "acks",
      (props) => choice(ACKS, "all", () => {}, { ...props, name: "acks" }),
      {
        hint: TERMS.acks,
      },
    ),
  ];
  /** @param {FormData} data */
  function submit(data) {
    const { name, topic, interval, keys, acks } = entered(data);
    return change({
      action: "add_producer",
      name,
      ...producerSpec(topic, { interval, keys, acks }),
    });
  }
  showForm({ title: "Add a producer", verb: "Add", fields: () => fields, submit });
}
