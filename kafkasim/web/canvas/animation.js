// Runs the canvases, and feeds them what polling finds.

/** @import {News} from "../poll.js" */
/** @import {Snapshot} from "../types.js" */
import { byId } from "../lib/dom.js";
import { brokerId } from "../lib/format.js";
import { aloft, clearFlights, drop, launch, paintFlights } from "./flights.js";
import { layout, measure, rowId } from "./geometry.js";
import { drawLinks } from "./links.js";
import { hopTime } from "./motion.js";
import { freshContext, palette } from "./palette.js";
import { addSnapshot, noteTruncation, paintStrips, repaintAll } from "./strips.js";

/** @type {Snapshot | null} */
let previous = null;

/** @param {Snapshot} snapshot */
export function relayout(snapshot) {
  measure();
  drawLinks(snapshot);
  repaintAll();
}

/**
 * @param {Snapshot} snapshot
 * @param {News} news
 */
export function onNews(snapshot, { messages, events, restarted }) {
  if (restarted) clearFlights();
  else dropWhatIsGone(snapshot, events);
  previous = snapshot;
  addSnapshot(snapshot, restarted);
  launch(messages, snapshot);
  for (const { kind, source } of layout.stacked && hopTime() ? messages : []) {
    if (kind !== "heartbeat") continue;
    const symbol = document.querySelector(`[data-node="${CSS.escape(source)}"] .icon-broker`);
    symbol?.animate({ color: palette.good, scale: 1.2, offset: 0.2 }, 600);
  }
}

/**
 * @param {Snapshot} snapshot
 * @param {News["events"]} events
 */
function dropWhatIsGone(snapshot, events) {
  const told = new Set();
  for (const { type, node, partition = "", offset = 0, end_offset: end = 0 } of events) {
    if (type !== "log_truncated") continue;
    drop(partition, brokerId(node), offset);
    noteTruncation(partition, brokerId(node), end - offset);
    told.add(rowId(partition, brokerId(node)));
  }
  // A lost page cache or disk shortens a log without an event.
  for (const [id, { partition, broker }] of layout.rows) {
    const [was, is] = [previous, snapshot].map(
      (s) => s?.tails[partition]?.logs[broker]?.log_end_offset,
    );
    if (was !== undefined && is !== undefined && is < was && !told.has(id))
      drop(partition, broker, is);
  }
}

export function animate() {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("flights"));
  const scroller = byId("scroller");
  let last = performance.now();
  function frame() {
    requestAnimationFrame(frame);
    const now = performance.now();
    paintStrips(now, now - last);
    last = now;
    // The frame that removes the last flight also leaves the canvas clear.
    if (!aloft()) return;
    const context = freshContext(canvas, {
      width: canvas.clientWidth,
      height: canvas.clientHeight,
    });
    context.translate(-scroller.scrollLeft, -scroller.scrollTop);
    paintFlights(context, now);
  }
  frame();
}
