// A form that makes a whole scenario. It remembers its choices until the page closes.

/** @import {Props} from "../lib/dom.js" */
/** @import {Choices, ConsumerDraft} from "./setup-rules.js" */
import { startScenario } from "../commands.js";
import { h, typed } from "../lib/dom.js";
import { button, choice, field, iconButton } from "../lib/widgets.js";
import { redraw } from "../store.js";
import { TERMS } from "../terms.js";
import { showForm } from "./dialog.js";
import { ACKS, consumerProblems, PLANES, problemsOf, scenarioOf } from "./setup-rules.js";

/** @type {Choices} */
const choices = {
  brokers: "3",
  plane: "1",
  partitions: "2",
  replicas: "2",
  minimum: "1",
  interval: "1",
  keys: "8",
  acks: "all",
};
let rowsMade = 0;
const newRow = () => ({ key: rowsMade++, group: "A", interval: "1", commit: "1" });
let consumers = [newRow()];

export function openSetup() {
  showForm({
    title: "Set up a cluster",
    verb: "Start",
    wide: true,
    fields,
    ready: () =>
      [problemsOf(choices), ...consumers.map(consumerProblems)].every(
        (found) => !Object.values(found).some(Boolean),
      ),
    submit: () => startScenario(scenarioOf(choices, consumers)),
  });
}

/**
 * @param {object} draft
 * @param {string} name
 * @param {Props} props
 */
function input(draft, name, props) {
  /** @param {Event} event */
  function oninput(event) {
    Reflect.set(draft, name, typed(event).trim());
    redraw();
  }
  const kind = name === "group" ? {} : { type: "number", min: 0, step: "any" };
  return h("input", { ...props, ...kind, value: Reflect.get(draft, name), oninput });
}

function fields() {
  const problems = problemsOf(choices);
  /** @type {(name: keyof Choices, label: string, hint: string, options?: string[][]) => any} */
  const one = (name, label, hint, options) => {
    const choose = (/** @type {string} */ value) => Reflect.set(choices, name, value);
    const control = (/** @type {Props} */ props) =>
      options ? choice(options, choices[name], choose, props) : input(choices, name, props);
    return field(`setup-${name}`, label, control, { hint, problem: problems[name] });
  };
  return [
    h(
      "div.setup",
      null,
      h(
        "fieldset",
        null,
        h("legend", null, "Cluster"),
        one("brokers", "Brokers", TERMS.broker),
        one("plane", "Control plane", TERMS.controller, PLANES),
      ),
      h(
        "fieldset",
        null,
        h("legend", null, "Topic"),
        one("partitions", "Partitions", TERMS.partition),
        one("replicas", "Replication factor", TERMS["replication factor"]),
        one("minimum", "min.insync.replicas", TERMS["min.insync.replicas"]),
      ),
      h(
        "fieldset",
        null,
        h("legend", null, "Producer"),
        one(
          "interval",
          "Producing interval (ticks)",
          "The time between records. A tick is one second.",
        ),
        one("keys", "Keys", "How many it takes turns with. 0 sends null keys, round robin."),
        one("acks", "acks", TERMS.acks, ACKS),
      ),
    ),
    h("fieldset", null, h("legend", null, "Consumers"), consumers.map(consumerRow), addRow()),
  ];
}

/**
 * @param {ConsumerDraft & {key: number}} draft
 * @param {number} index
 */
function consumerRow(draft, index) {
  const name = `consumer-${index + 1}`;
  const problems = consumerProblems(draft);
  const one = (/** @type {keyof ConsumerDraft} */ part, /** @type {string} */ label) =>
    field(`setup-${draft.key}-${part}`, label, (props) => input(draft, part, props), {
      problem: problems[part],
    });
  function remove() {
    consumers = consumers.filter((other) => other !== draft);
    redraw();
  }
  return h(
    "div.consumer-row",
    { key: draft.key, role: "group", "aria-label": name },
    h("b", null, name),
    one("group", "Group"),
    one("interval", "Consume interval (ticks)"),
    one("commit", "Commit interval (records)"),
    iconButton("close", `Remove ${name}`, remove),
  );
}

function addRow() {
  function add() {
    consumers.push(newRow());
    redraw();
  }
  return button("plus", "Add a consumer", add);
}
