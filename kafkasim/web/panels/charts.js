// Throughput, lag and lost records, since the page opened or the run began.

/** @import {Content} from "../lib/dom.js" */
import { h } from "../lib/dom.js";
import { count, short } from "../lib/format.js";
import { store } from "../store.js";
import { term } from "../terms.js";

const [WIDTH, HEIGHT] = [100, 30];

export function charts() {
  const { samples } = store;
  const [written, read] = [rates("acked"), rates("processed")];
  const [lag, lost] = [samples.map((s) => s.lag), samples.map((s) => s.lost)];
  const latest = (/** @type {number[]} */ values) => values.at(-1) ?? 0;
  const rate = (/** @type {number[]} */ values) => short(Number(latest(values).toPrecision(2)));
  const total = (/** @type {number[]} */ values) =>
    (latest(values) < 1e5 ? count : short)(latest(values));
  const flow = [rate(written), h("small", null, " in "), rate(read), h("small", null, " out")];
  return h(
    "section.charts",
    { key: "charts", "aria-label": "Charts" },
    chart("throughput", term("throughput", "Records/s"), flow, [written, read]),
    chart("lag", term("lag", "Lag"), total(lag), [lag]),
    chart(latest(lost) ? "lost some" : "lost", term("lost", "Lost"), total(lost), [lost]),
  );
}

/** @param {"acked" | "processed"} total */
function rates(total) {
  const { samples } = store;
  let from = 0;
  const found = samples.map((sample, index) => {
    const since = (/** @type {number} */ n) => [
      sample[total] - samples[n][total],
      sample.time - samples[n].time,
    ];
    while (from + 1 < index && longEnough(since(from + 1))) from++;
    const [records, seconds] = since(from);
    return records / Math.max(seconds, 1);
  });
  // The first sample has none before it to give it a rate.
  return found.length > 1 ? found.with(0, found[1]) : found;
}

/**
 * A trickle of records needs a longer window than a stream does, to give a steady rate.
 * @param {number[]} window
 */
function longEnough([records, seconds]) {
  return seconds >= 15 || (seconds >= 3 && (records >= 15 || records === 0));
}

/**
 * @param {string} look
 * @param {Content} title
 * @param {Content} value
 * @param {number[][]} series The first is filled, and the second dashed.
 */
function chart(look, title, value, series) {
  const times = store.samples.map(({ time }) => time);
  const span = times[times.length - 1] - times[0] || 1;
  const top = Math.max(1, ...series.flat()) * 1.1;
  const [main, second] = series.map((values) => {
    const points = values.map((y, n) => {
      const x = (WIDTH * (times[n] - times[0])) / span;
      return `${x.toFixed(1)} ${(HEIGHT - 1 - ((HEIGHT - 2) * y) / top).toFixed(1)}`;
    });
    return `M${points.join("L")}`;
  });
  return h(
    "figure",
    { class: look },
    h("figcaption", null, title),
    h("p", null, value),
    h(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
      h("path.area", { d: `${main}V${HEIGHT}H0z` }),
      h("path.line", { d: main }),
      second && h("path.line.second", { d: second }),
    ),
  );
}
