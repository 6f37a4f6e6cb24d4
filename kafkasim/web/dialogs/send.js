// Sends one record, and selects it so that its journey shows.

import { get } from "../api.js";
import { CONSOLE_PRODUCER } from "../cluster.js";
import { change, leavePast } from "../commands.js";
import { sentRecords } from "../details/load.js";
import { select, showDialog } from "../store.js";
import { TERMS } from "../terms.js";
import { showForm } from "./dialog.js";
import { hasTopic, textField, topicField } from "./fields.js";

export function openSend() {
  if (!hasTopic()) return;
  const topic = topicField();
  const fields = (/** @type {import("../api.js").Refusal | null} */ refusal) => [
    topic,
    textField("key", "Key", "", `${TERMS.key} Empty is null.`, refusal),
    textField("value", "Value", "Hello, Kafka", undefined, refusal),
  ];
  showForm({ title: "Send a record", verb: "Send and follow", fields, submit });
}

/** @param {FormData} data */
async function submit(data) {
  const topic = String(data.get("topic"));
  const [key, value] = ["key", "value"].map((name) => String(data.get(name)) || null);
  await leavePast();
  const { time: at, producers } = await get("state");
  const earlier = (await sentRecords(topic)).map(
    ({ partition, offset }) => `${partition} ${offset}`,
  );
  await change({ action: "produce", topic, key, value });
  showDialog(null);
  select({
    kind: "sent",
    topic,
    key,
    value,
    earlier: new Set(earlier),
    at,
    before: producers[CONSOLE_PRODUCER],
  });
}
