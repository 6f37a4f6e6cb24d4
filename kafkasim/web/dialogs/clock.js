// The clock's two questions: where to go, and what to keep when starting again.

import { Refusal } from "../api.js";
import { orToast, restart } from "../commands.js";
import { h } from "../lib/dom.js";
import { clockTime, count } from "../lib/format.js";
import { button } from "../lib/widgets.js";
import { showDialog, store } from "../store.js";
import { skipTo } from "../time.js";
import { showForm } from "./dialog.js";
import { textField } from "./fields.js";

export function askForTime() {
  const hint = "An earlier time is shown again. A later one is reached at full speed.";
  const field = textField("time", "Time", clockTime(store.snapshot?.report.time ?? 0), hint);
  /** @param {FormData} data */
  async function submit(data) {
    const text = String(data.get("time")).trim();
    if (!/^(\d{1,4}:){0,2}\d{1,7}(\.\d+)?$/.test(text)) {
      throw new Refusal(400, "Give minutes and seconds, such as 1:30, or only seconds.");
    }
    skipTo(text.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0));
  }
  showForm({ title: "Go to a time", verb: "Go", fields: () => field, submit });
}

export function askToRestart() {
  const made = store.snapshot?.run.own_steps ?? 0;
  if (!made) return orToast(restart(false));
  const what = made === 1 ? "one fault or change" : `${count(made)} faults and changes`;
  const choose = (/** @type {boolean} */ keep) => () => {
    showDialog(null);
    orToast(restart(keep));
  };
  const body = () => [
    h("p.body", null, `You have made ${what}. If you keep them, each happens again at its time.`),
    h(
      "footer",
      null,
      button(null, "Drop them", choose(false)),
      button(null, "Keep them", choose(true), { class: "primary", autofocus: true }),
    ),
  ];
  showDialog({ title: "Restart", body });
}
