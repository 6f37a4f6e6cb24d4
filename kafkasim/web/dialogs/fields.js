// The fields that several dialogs have.

import { h, typed } from "../lib/dom.js";
import { choice, field } from "../lib/widgets.js";
import { redraw, store, toast } from "../store.js";

/** The topic that the picture shows comes first. */
export function topicField() {
  const topics = Object.keys(store.snapshot?.settings.topics ?? {}).slice(0, 500);
  const options = topics.map((topic) => [topic]);
  return field("topic", "Topic", (props) =>
    choice(options, store.topic ?? topics[0], () => {}, { ...props, name: "topic" }),
  );
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} value
 * @param {string} [hint]
 * @param {import("../api.js").Refusal | null} [refusal]
 */
export function textField(name, label, value, hint, refusal) {
  const problem = refusal?.field === name ? refusal.message : undefined;
  const own = { name, value, maxlength: 1000, autocomplete: "off" };
  return field(name, label, (props) => h("input", { ...props, ...own }), { hint, problem });
}

export function hasTopic() {
  const found = Object.keys(store.snapshot?.settings.topics ?? {}).length > 0;
  if (!found) toast("There is no topic yet. Set up makes one.");
  return found;
}

/** @param {(text: string) => void} search */
export function searchField(search) {
  /** @param {Event} event */
  function oninput(event) {
    search(typed(event));
    redraw();
  }
  return h("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput });
}
