// A run's outcomes before a cure, beside those of the same run with it.

/** @import {Report, Snapshot} from "../types.js" */
import { get } from "../api.js";
import { restart } from "../commands.js";
import { table } from "../details/parts.js";
import { h } from "../lib/dom.js";
import { clockTime, count } from "../lib/format.js";
import { button, iconButton } from "../lib/widgets.js";
import { redraw, store } from "../store.js";
import { skipTo } from "../time.js";

/**
 * @typedef {Record<string, number>} Outcomes
 * @typedef {{scenario: string, cure: string, time: number, before: Outcomes,
 *   after: Outcomes | null}} Comparison
 */

/**
 * @param {Report} report
 * @returns {Outcomes}
 */
function outcomesOf({ records, groups, partitions, producers, processors }) {
  /** @type {<T>(items: Record<string, T>, figure: (item: T) => number) => number} */
  const sum = (items, figure) => Object.values(items).reduce((all, one) => all + figure(one), 0);
  /** @type {typeof sum} */
  const most = (items, figure) => Math.max(0, ...Object.values(items).map(figure));
  return {
    Acknowledged: records.acked,
    Lost: records.lost,
    Failed: records.failed,
    "Stored twice": records.duplicated,
    "Out of order": records.reordered,
    "Copied twice": sum(processors, (p) => p.duplicated),
    "Never copied": sum(processors, (p) => p.missing),
    Redelivered: sum(groups, (g) => g.redelivered),
    Skipped: sum(groups, (g) => g.skipped),
    Rebalances: sum(groups, (g) => g.rebalances),
    Lag: sum(groups, (g) => g.lag),
    "Longest pause, s": most(groups, (g) => g.longest_pause_seconds),
    "Unwritable, s": most(partitions, (p) => p.unwritable_seconds),
    "Slowest write, ms": most(producers, (p) => p.latency_ms.max),
  };
}

/**
 * Plays the run again from its start, with the viewer's own faults and changes, and with a cure.
 * @param {string[]} overrides
 */
export async function replayWith(overrides) {
  /** @type {Report} */
  const report = await get("state");
  await restart(true, overrides);
  const cure = overrides.map((each) => each.replace(/^.*?\.config\./, ""));
  store.comparison = {
    scenario: report.scenario,
    cure: [...new Set(cure)].join(", "),
    time: report.time,
    before: outcomesOf(report),
    after: null,
  };
}

/**
 * Once the cured run has come as far as the other had, its figures are those of that moment.
 * @param {Report} report
 */
export async function followComparison(report) {
  const { comparison } = store;
  if (comparison && comparison.scenario !== report.scenario) store.comparison = null;
  if (!comparison || comparison.after || report.time < comparison.time) return;
  const then = await get("view/past", { at: comparison.time }).catch(() => ({ report }));
  comparison.after = outcomesOf(report.time === comparison.time ? report : then.report);
}

/** @param {Snapshot} snapshot */
export function comparison({ report }) {
  if (!store.comparison) return null;
  const { cure, time, before, after } = store.comparison;
  const cured = after ?? outcomesOf(report);
  function close() {
    store.comparison = null;
    redraw();
  }
  return h(
    "section.comparison",
    { key: "comparison", "aria-label": "Before and after" },
    h("h2", null, `Before and after, at ${clockTime(time)}`, iconButton("close", "Close", close)),
    h(
      "div",
      { tabindex: 0 },
      h("p.hint", null, cure),
      table(
        [" ", "Before", after ? "With the cure" : "With the cure, so far"],
        Object.keys(before).filter((name) => before[name] >= 0.5 || cured[name] >= 0.5),
        (name) => [name, count(before[name]), count(cured[name])],
      ),
      !after && button("skip", `Skip to ${clockTime(time)}`, () => skipTo(time)),
    ),
  );
}
