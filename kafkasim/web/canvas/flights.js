// Records in flight, one for each sampled message, and truncated records falling.

/** @import {Message, Snapshot} from "../types.js" */
/** @import {Box, Curve} from "./geometry.js" */
import { acksOf, CONSOLE_PRODUCER } from "../cluster.js";
import { brokerId, short } from "../lib/format.js";
import { store } from "../store.js";
import { across, along, bow, edge, layout, port, rowId } from "./geometry.js";
import { hopTime } from "./motion.js";
import { paintRecord } from "./paint-log.js";
import { colourOf, palette } from "./palette.js";
import { placeOf, visibleRecords } from "./strips.js";

const MOST_IN_A_ROUND = 18;
const MOST_ACKS = 4; // Any more would hide the records.
const MOST_ALOFT = 300;
const SPREAD_MS = 220;
const ROOMY_ROW = 40; // Pixels.
const FALL_MS = 1900;

/** @type {{message: Message, start: number}[]} */
let flights = [];
/** @type {{offset: number, key: string | null, box: Box, start: number}[]} */
let falling = [];

/** They end in the next frame, which wipes them off the canvas. */
export function clearFlights() {
  for (const moving of [...flights, ...falling]) moving.start = -Infinity;
}

/**
 * @param {Message[]} messages
 * @param {Snapshot} snapshot
 */
export function launch(messages, { settings }) {
  const hop = hopTime();
  if (!hop) return;
  const drawable = messages.filter((message) => routeOf(message));
  const acks = drawable.filter(({ kind }) => kind === "ack");
  const wanted = drawable.filter(
    ({ kind, error }) => kind !== "ack" || error || acks.length <= MOST_ACKS,
  );
  // A slow partition's few messages all fly, and the busy ones share what room is left.
  const queues = [...Map.groupBy(wanted, ({ partition }) => partition).values()];
  const chosen = queues
    .flatMap((queue) =>
      queue.map((message, rank) => ({
        message,
        rank: isFollowed(message) ? -1 : rank + Math.random(),
      })),
    )
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST_IN_A_ROUND * (layout.stacked ? 1 : 2));
  const [from, to] = [wanted[0]?.at, wanted.at(-1)?.at ?? 0];
  const now = performance.now();
  for (const { message } of chosen) {
    const waitsForAll = acksOf(settings.producers[message.destination]?.config ?? {}) === "all";
    const hops = { replicate: 1, consume: 2, ack: waitsForAll && !message.error ? 2 : 1 };
    const spread = to - from > 0.05 ? (SPREAD_MS * (message.at - from)) / (to - from) : 0;
    flights.push({ message, start: now + spread + hop * (Reflect.get(hops, message.kind) ?? 0) });
  }
  flights = flights.slice(-MOST_ALOFT);
}

/**
 * Whether it carries the selected record, or one that a person has just sent.
 * @param {Message} message
 */
function isFollowed({ source, partition, offset, records = 0 }) {
  const { selected } = store;
  if (source === CONSOLE_PRODUCER) return true;
  if (selected?.kind !== "record" || selected.partition !== partition || offset == null)
    return false;
  return offset <= selected.offset && selected.offset < offset + records;
}

/**
 * @param {string} partition
 * @param {number} broker
 * @param {number} from The first offset that is gone.
 */
export function drop(partition, broker, from) {
  if (!hopTime()) return;
  const gone = visibleRecords(partition, broker).filter(({ offset }) => offset >= from);
  const start = performance.now() + hopTime();
  falling.push(
    ...gone.map((record, index) => ({ ...record, start: start + (gone.length - index) * 25 })),
  );
  falling = falling.slice(-MOST_ALOFT);
}

/**
 * Worked out for each frame, because logs slide and cards move.
 * @param {Message} message
 * @returns {Curve[] | undefined}
 */
function routeOf({ kind, source, destination, partition = "", offset }) {
  const hidden = (/** @type {string} */ broker) =>
    layout.rows.size > 0 && !layout.rows.has(rowId(partition, brokerId(broker)));
  if (kind === "heartbeat" || hidden(kind === "produce" ? destination : source)) return undefined;
  if (kind === "replicate") {
    const [from, to] = [source, destination].map(
      (name) => placeOf(partition, brokerId(name), offset) ?? edge(name, "right"),
    );
    return from && to && [bow(from, to, layout.stacked ? 80 : 20)];
  }
  const [client, broker] = kind === "produce" ? [source, destination] : [destination, source];
  const outside = edge(client, kind === "consume" ? "left" : "right");
  const door = port(partition, brokerId(broker), kind === "consume" ? "right" : "left");
  if (!outside || !door) return undefined;
  if (kind === "ack") return [across(door, outside)];
  const place = placeOf(partition, brokerId(broker), offset);
  // Among low rows, a record that crossed the whole log to reach its end would hide too much.
  const rowHeight = layout.rows.get(rowId(partition, brokerId(broker)))?.box.height ?? 0;
  const inside = place && (kind === "consume" || rowHeight >= ROOMY_ROW) ? [place] : [];
  const legs = layout.stacked ? [outside, door, ...inside] : [outside, place ?? door];
  if (kind === "consume") legs.reverse();
  return legs.slice(1).map((point, index) => across(legs[index], point));
}

/**
 * @param {Curve[]} route
 * @param {number} t From 0 to 1.
 */
function pointOn(route, t) {
  // Roots give a short leg more than its share of the time, so that the eye can follow it.
  const weights = route.map(([a, , , d]) => Math.sqrt(Math.hypot(d.x - a.x, d.y - a.y) + 1));
  let left = t * weights.reduce((sum, weight) => sum + weight);
  for (const [index, weight] of weights.entries()) {
    if (left <= weight) return along(route[index], left / weight);
    left -= weight;
  }
  return route[route.length - 1][3];
}

/** Whether there is anything to paint. */
export const aloft = () => flights.length + falling.length > 0;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} now
 */
export function paintFlights(context, now) {
  const hop = hopTime();
  flights = flights.filter(({ start }) => now < start + hop);
  falling = falling.filter(({ start }) => now < start + FALL_MS);
  for (const { message, start } of flights) {
    const route = now >= start && routeOf(message);
    if (route) paintMessage(context, message, route, (now - start) / hop);
  }
  for (const { offset, key, box, start } of falling) {
    const t = Math.max(now - start, 0) / FALL_MS;
    context.save();
    context.globalAlpha = 1 - t ** 4;
    context.translate(box.x + box.width / 2, box.y + box.height / 2 + 190 * t * t);
    context.rotate(t * (((offset * 7) % 5) - 2) * 0.6);
    const centred = { ...box, x: -box.width / 2, y: -box.height / 2 };
    paintRecord(context, centred, offset, key, true);
    Object.assign(context, { strokeStyle: palette.danger, lineWidth: 2 });
    context.stroke();
    context.restore();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Message} message
 * @param {Curve[]} route
 * @param {number} t
 */
function paintMessage(context, message, route, t) {
  const { kind, key, records = 1, error } = message;
  const { x, y } = pointOn(route, t);
  context.globalAlpha = Math.min(1, 0.3 + t * 8, 0.3 + (1 - t) * 8);
  context.lineCap = "round";
  if (kind === "ack") {
    Object.assign(context, { strokeStyle: error ? palette.danger : palette.good, lineWidth: 2.2 });
    const shape = error ? `M${x - 4} ${y - 4}l8 8m0 -8l-8 8` : `M${x - 5} ${y}l3.5 3.5l6 -7`;
    context.stroke(new Path2D(shape));
    context.globalAlpha = 1;
    return;
  }
  const label = records > 1 && layout.stacked ? `×${short(records)}` : "";
  const followed = isFollowed(message);
  const height = (layout.stacked ? 14 : 8) + (followed ? 6 : 0);
  const width = label ? label.length * 6 + 7 : height;
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, height / 3.5);
  Object.assign(context, { fillStyle: colourOf(key), strokeStyle: palette.surface, lineWidth: 3 });
  context.stroke();
  context.fill();
  Object.assign(context, { strokeStyle: palette.ink, lineWidth: followed ? 2.5 : 0.75 });
  context.stroke();
  if (label) {
    Object.assign(context, { fillStyle: palette["on-key"], font: `700 9px ${palette.font}` });
    context.fillText(label, x, y + 0.5);
  }
  context.globalAlpha = 1;
}
