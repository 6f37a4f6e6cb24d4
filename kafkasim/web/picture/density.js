// How much of each replica there is room to draw.

/** @import {Report} from "../types.js" */
import { topicOf } from "../lib/format.js";
import { store } from "../store.js";

/** @param {Report} report */
export function shownPartitions(report) {
  const all = Object.entries(report.partitions);
  return store.topic === null ? all : all.filter(([name]) => topicOf(name) === store.topic);
}

/**
 * Numbered records, then small ones, then only a tile for each broker.
 * @param {Report} report
 * @returns {"detail" | "dense" | "overview"}
 */
export function densityOf(report) {
  const brokers = Object.keys(report.brokers).length;
  const replicas = shownPartitions(report).reduce((sum, [, p]) => sum + p.replicas.length, 0);
  if (replicas <= 36 && brokers <= 10) return "detail";
  return replicas <= 240 && brokers <= 16 ? "dense" : "overview";
}
