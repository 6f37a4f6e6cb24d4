// Charts, the selection's details, the faults in force, findings and events.

/** @import {Report, Snapshot} from "../types.js" */
import { FAULTS, targetsOf } from "../cluster.js";
import { healAll, healFault } from "../commands.js";
import { details } from "../details/details.js";
import { h } from "../lib/dom.js";
import { count, duration, listing, words } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button } from "../lib/widgets.js";
import { charts } from "./charts.js";
import { feed } from "./feed.js";

const MOST_LISTED = 50;

/** @param {Snapshot} snapshot */
export function sidebar(snapshot) {
  return [charts(), details(snapshot), faults(snapshot.report), findings(snapshot.report), feed()];
}

/** @param {Report} report */
function faults(report) {
  const active = report.faults.filter((fault) => fault.active);
  if (!active.length) return null;
  const items = active.slice(0, MOST_LISTED).map((fault) => {
    const { label, icon: symbol, look } = FAULTS[fault.action];
    const who = listing(targetsOf(fault), 3);
    const left = fault.until !== null && `${duration(Math.ceil(fault.until - report.time))} left`;
    return h(
      "li",
      { key: fault.id, class: look },
      icon(symbol),
      h("p", null, h("b", null, who), ` ${label} `, left && h("span.aside", null, left)),
      button(null, "Heal", () => healFault(fault.id), { "aria-label": `Heal: ${who} ${label}` }),
    );
  });
  return h(
    "section.faults",
    { key: "faults", "aria-label": "Faults in force" },
    h("h2", null, "Faults in force", active.length > 1 && button(null, "Heal all", healAll)),
    h("ul", null, items),
  );
}

/** @param {Report} report */
function findings({ findings, violations }) {
  const items = [
    ...violations.map(({ invariant, detail }) => [`simulator bug: ${words(invariant)}`, detail]),
    ...findings.map((found) => [`${words(found.kind)} (${count(found.count)})`, found.explanation]),
  ];
  if (!items.length) return null;
  const item = (/** @type {string[]} */ [title, text]) =>
    h("li", null, icon("warning"), h("p", null, h("b", null, title), text));
  return h(
    "section.findings",
    { key: "findings", "aria-label": "Findings" },
    h("h2", null, "Findings"),
    h("ul", { tabindex: 0 }, items.slice(0, MOST_LISTED).map(item)),
  );
}
