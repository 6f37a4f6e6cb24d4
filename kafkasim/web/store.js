// What the page knows. Change it, then call `redraw`.

/** @import {Content} from "./lib/dom.js" */
/** @import {ClusterEvent, Detail, Selected, Snapshot} from "./types.js" */
/** @typedef {{time: number, acked: number, processed: number, lag: number, lost: number}} Sample */
/** @typedef {{title: string, wide?: boolean, body: () => Content}} Dialog */

export const store = {
  connection: /** @type {"connecting" | "live" | "lost" | "locked"} */ ("connecting"),
  snapshot: /** @type {Snapshot | null} */ (null),
  events: /** @type {ClusterEvent[]} */ ([]),
  note: /** @type {ClusterEvent | null} */ (null),
  samples: /** @type {Sample[]} */ ([]),
  /** The one topic to draw, or all. */
  topic: /** @type {string | null} */ (null),
  selected: /** @type {Selected | null} */ (null),
  detail: /** @type {Detail | null} */ (null),
  /** Why a field in the details was refused, by its id. */
  problems: /** @type {Map<string, string>} */ (new Map()),
  dialog: /** @type {Dialog | null} */ (null),
  toast: "",
};

/** Fires `redraw`, `select` and `refresh`. */
export const signals = new EventTarget();

export function redraw() {
  signals.dispatchEvent(new Event("redraw"));
}

/** Poll now, because something has just changed. */
export function refresh() {
  signals.dispatchEvent(new Event("refresh"));
}

/** @param {Selected | null} selected */
export function select(selected) {
  store.selected = selected;
  store.detail = null;
  store.problems.clear();
  redraw();
  signals.dispatchEvent(new Event("select"));
  refresh();
}

/** @param {Dialog | null} dialog */
export function showDialog(dialog) {
  store.dialog = dialog;
  redraw();
}

/** @param {string} text */
export function toast(text) {
  store.toast = text;
  redraw();
}
