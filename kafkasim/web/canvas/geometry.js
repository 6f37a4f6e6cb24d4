// Where things are on the board, measured once after each redraw.

import { byId } from "../lib/dom.js";
import { brokerName } from "../lib/format.js";

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 * @typedef {[Point, Point, Point, Point]} Curve A cubic Bézier.
 * @typedef {{partition: string, broker: number, box: Box, lane: number, faded: boolean}} Row
 */

export const layout = {
  /** Around every log. */
  logs: { x: 0, y: 0, width: 0, height: 0 },
  nodes: /** @type {Map<string, Box>} */ (new Map()),
  /** A processor has a card on each side, so those that write are also kept apart. */
  writers: /** @type {Map<string, Box>} */ (new Map()),
  rows: /** @type {Map<string, Row>} */ (new Map()),
  /** Brokers are in one column, so a line can reach a replica without crossing another broker. */
  stacked: true,
};

export const MARKER_LANE = 14; // Pixels, as picture.css has it.

/**
 * @param {string} partition
 * @param {number} broker
 */
export const rowId = (partition, broker) => `${partition} ${broker}`;

export function measure() {
  const board = byId("board");
  const origin = board.getBoundingClientRect();
  const boxOf = (/** @type {Element} */ element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    // Whole pixels keep what is painted there sharp.
    const [left, top] = [x - origin.x, y - origin.y].map(Math.round);
    return { x: left, y: top, width: Math.floor(width), height: Math.floor(height) };
  };
  layout.stacked = board.querySelector(".detail") !== null;
  layout.logs = boxOf(/** @type {Element} */ (board.querySelector(".brokers")));
  layout.nodes.clear();
  layout.writers.clear();
  layout.rows.clear();
  for (const node of board.querySelectorAll("[data-node]")) {
    const [name, box] = [String(node.getAttribute("data-node")), boxOf(node)];
    layout.nodes.set(name, box);
    if (node.matches(".writer")) layout.writers.set(name, box);
  }
  for (const row of board.querySelectorAll(".replica")) {
    const partition = String(row.getAttribute("data-partition"));
    const broker = Number(row.getAttribute("data-broker"));
    const box = boxOf(/** @type {Element} */ (row.querySelector(".log")));
    const faded = row.closest(".down, .frozen") !== null;
    const lane = layout.stacked && row.matches(".leader") ? MARKER_LANE : 0;
    layout.rows.set(rowId(partition, broker), {
      partition,
      broker,
      box,
      lane,
      faded,
    });
  }
}

/**
 * The middle of a node's left or right edge.
 * @param {string} node
 * @param {"left" | "right"} side
 */
export function edge(node, side) {
  const box = (side === "right" && layout.writers.get(node)) || layout.nodes.get(node);
  return box && { x: box.x + (side === "right" ? box.width : 0), y: box.y + box.height / 2 };
}

/**
 * Where a partition's traffic meets a broker's edge.
 * @param {string} partition
 * @param {number} broker
 * @param {"left" | "right"} side
 */
export function port(partition, broker, side) {
  const point = edge(brokerName(broker), side);
  const row = layout.stacked && layout.rows.get(rowId(partition, broker));
  return point && row ? { x: point.x, y: row.box.y + (row.box.height - row.lane) / 2 } : point;
}

/**
 * @param {Point} from
 * @param {Point} to
 * @returns {Curve}
 */
export function across(from, to) {
  const x = (from.x + to.x) / 2;
  return [from, { x, y: from.y }, { x, y: to.y }, to];
}

/**
 * @param {Point} from
 * @param {Point} to
 * @param {number} reach How far to the right it bows, at most.
 * @returns {Curve}
 */
export function bow(from, to, reach) {
  const out = reach * Math.min(0.45 + Math.abs(to.y - from.y) / 500, 1);
  return [from, { x: from.x + out, y: from.y }, { x: to.x + out, y: to.y }, to];
}

/**
 * @param {Curve} curve
 * @param {number} t From 0 to 1.
 */
export function along([a, b, c, d], t) {
  const u = 1 - t;
  const mix = (/** @type {"x" | "y"} */ axis) =>
    u * u * u * a[axis] + 3 * u * u * t * b[axis] + 3 * u * t * t * c[axis] + t * t * t * d[axis];
  return { x: mix("x"), y: mix("y") };
}
