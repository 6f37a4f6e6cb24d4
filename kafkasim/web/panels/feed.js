// Each event in a sentence, the newest first. A burst of like events is folded into one entry.

/** @import {View} from "../lib/dom.js" */
/** @import {Icon} from "../lib/icons.js" */
/** @import {ClusterEvent} from "../types.js" */
import { h } from "../lib/dom.js";
import { clockTime } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { store } from "../store.js";

/** @type {[RegExp, string, Icon][]} */
const LOOKS = [
  [/^note$/, "note", "note"],
  [/elected$/, "leader", "crown"],
  [/^(fault_healed|node_up|broker_unfenced)$/, "good", "check"],
  [/^broker_fenced$/, "down", "fenced"],
  [/^node_down$/, "down", "power"],
  [/fault_started|failed|offline|truncat|timeout|refused|expired/, "down", "warning"],
  [/^(group_|member_|static_member_|(partitions|target)_assigned)/, "slow", "rebalance"],
];
const NEVER_FOLDED = /^(note|fault_|action_failed)/;
const BURST_SECONDS = 0.5;
const FOLDED_FROM = 4;

/** @type {WeakMap<ClusterEvent[], View>} `patch` passes over a view that it has shown already. */
const views = new WeakMap();

export function feed() {
  const { events } = store;
  const view =
    views.get(events) ??
    h(
      "section.feed",
      { key: "feed", "aria-label": "Events" },
      h("h2", null, "Events"),
      h("ol", { tabindex: 0 }, bursts(withoutEchoes(events)).map(entry).reverse()),
    );
  views.set(events, view);
  return view;
}

/**
 * A fault that takes a node down at once has said so already.
 * @param {ClusterEvent[]} events
 */
function withoutEchoes(events) {
  /** @type {ClusterEvent | undefined} */
  let fault;
  return events.filter((event) => {
    if (event.type === "fault_started") fault = event;
    return !(
      event.type === "node_down" &&
      event.at === fault?.at &&
      fault.nodes?.includes(event.node)
    );
  });
}

/** @param {ClusterEvent[]} events */
function bursts(events) {
  /** @type {Map<string, ClusterEvent[]>} */
  const latest = new Map();
  const burstOf = events.map((event) => {
    const open = latest.get(event.type);
    const joins = open && !NEVER_FOLDED.test(event.type) && event.at - open[0].at < BURST_SECONDS;
    const burst = joins ? open : [];
    latest.set(event.type, burst);
    burst.push(event);
    return burst;
  });
  return events.flatMap((event, index) => {
    const burst = burstOf[index];
    if (burst.length < (event.type === "offset_reset" ? 2 : FOLDED_FROM)) return [[event]];
    return burst[0] === event ? [burst] : [];
  });
}

/** @param {ClusterEvent[]} burst */
function entry([event, ...others]) {
  const [, look, symbol] = LOOKS.find(([types]) => types.test(event.type)) ?? [null, "", "dot"];
  const folded = h(
    "details",
    null,
    h("summary", null, `${others.length} more like this`),
    others.map(({ message }) => h("p", null, message)),
  );
  return h(
    "li",
    { key: event.id, class: look },
    icon(symbol),
    h("div", null, h("p", null, event.message), others.length > 0 && folded),
    h("time", null, clockTime(event.at)),
  );
}
