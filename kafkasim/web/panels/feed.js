// Each event in a sentence, the newest first.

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
  [/^(group_|member_|partitions_assigned)/, "slow", "rebalance"],
];

/** @type {WeakMap<ClusterEvent, View>} An event never changes, so `patch` can pass over it. */
const views = new WeakMap();

export function feed() {
  return h(
    "section.feed",
    { key: "feed", "aria-label": "Events" },
    h("h2", null, "Events"),
    h(
      "ol",
      { tabindex: 0 },
      store.events.toReversed().map((event) => views.get(event) ?? entry(event)),
    ),
  );
}

/** @param {ClusterEvent} event */
function entry(event) {
  const [, look, symbol] = LOOKS.find(([types]) => types.test(event.type)) ?? [null, "", "dot"];
  const view = h(
    "li",
    { key: event.id, class: look },
    icon(symbol),
    h("p", null, event.message),
    h("time", null, clockTime(event.at)),
  );
  views.set(event, view);
  return view;
}
