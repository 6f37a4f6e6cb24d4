// Keeps the store up to date. One round is under way at most, so a slow page only asks less often.

/** @import {ClusterEvent, Message, Report, Settings, Snapshot} from "./types.js" */
import { get, Refusal } from "./api.js";
import { tailLength } from "./canvas/strips.js";
import { loadDetail } from "./details/load.js";
import { askForToken } from "./dialogs/token.js";
import { densityOf } from "./picture/density.js";
import { redraw, signals, store } from "./store.js";

export const POLL_MS = 250;
const RETRY_MS = 1000;
const REST_PER_WORK = 3; // A large cluster's report takes time that the simulation could use.
const EVENTS_ASKED = 5000;
const EVENTS_KEPT = 300;
const SAMPLES_KEPT = 240;

let lastEvent = 0;
let lastMessage = 0;

/** @typedef {{messages: Message[], events: ClusterEvent[], restarted: boolean}} News */

/** @param {(snapshot: Snapshot, news: News) => void} onNews */
export async function poll(onNews) {
  let wake = () => {};
  signals.addEventListener("refresh", () => wake());
  document.addEventListener("visibilitychange", () => wake());
  for (;;) {
    const woken = new Promise((resolve) => {
      wake = () => resolve(null);
    });
    const started = performance.now();
    const round = await fetchRound().catch(disconnect);
    const took = performance.now() - started;
    store.connection = round ? "live" : store.connection;
    redraw();
    if (round) onNews(round.snapshot, round.news);
    const rest = round
      ? Math.max(POLL_MS - took, Math.min(took * REST_PER_WORK, 10_000))
      : RETRY_MS;
    const waiting = document.hidden || store.connection === "locked";
    const timer = waiting ? undefined : setTimeout(wake, rest);
    await woken;
    clearTimeout(timer);
  }
}

/** @param {unknown} error */
function disconnect(error) {
  const locked = error instanceof Refusal && error.status === 401;
  store.connection = locked ? "locked" : "lost";
  if (locked) askForToken();
  lastEvent = lastMessage = 0; // It may be another process that answers next.
  return null;
}

async function fetchRound() {
  /** @type {Report} */
  const report = await get("state");
  const previous = store.snapshot;
  if (store.topic !== null && !report.partitions[`${store.topic}/0`]) store.topic = null;
  if ((report.events.at(-1)?.id ?? 0) < lastEvent && report.time < (previous?.report.time ?? 0)) {
    lastEvent = lastMessage = 0;
  }
  const drawsLogs = densityOf(report) !== "overview";
  const selected = store.selected;
  const [clock, events, traffic, logs, detail] = await Promise.all([
    get("clock"),
    /** @type {Promise<ClusterEvent[]>} */ (
      get("events", { after: lastEvent, limit: EVENTS_ASKED })
    ),
    get("traffic", { after: lastMessage }),
    drawsLogs ? get("logs", { tail: tailLength(), topic: store.topic }) : { partitions: {} },
    selected && loadDetail(selected, report),
  ]);
  const start = events.findLastIndex((event) => event.type === "scenario_started");
  const restarted = start >= 0 || lastEvent === 0;
  /** @type {Settings} Every change to them comes with an event. */
  const settings = events.length || !previous ? await get("settings") : previous.settings;
  // Users choose these names, and "constructor" is a fine one.
  for (const section of [report, settings]) {
    for (const named of [section.producers, section.consumers]) Object.setPrototypeOf(named, null);
  }
  const snapshot = { report, clock, settings, tails: logs.partitions, cutLinks: traffic.cut_links };
  const fresh = events.slice(Math.max(start, 0));
  const caughtUp = lastEvent > 0;
  lastEvent = events.at(-1)?.id ?? lastEvent;
  lastMessage = traffic.last_id;
  store.snapshot = snapshot;
  if (store.selected === selected) store.detail = detail;
  remember(report, fresh, restarted);
  const news = { messages: traffic.messages, events: caughtUp ? fresh : [], restarted };
  return { snapshot, news };
}

/**
 * @param {Report} report
 * @param {ClusterEvent[]} events
 * @param {boolean} restarted
 */
function remember(report, events, restarted) {
  if (restarted) Object.assign(store, { events: [], samples: [], note: null });
  if (events.length) store.events = [...store.events, ...events].slice(-EVENTS_KEPT);
  store.note = events.findLast((event) => event.type === "note") ?? store.note;
  const groups = Object.values(report.groups);
  const sample = {
    time: report.time,
    acked: report.records.acked,
    lost: report.records.lost,
    processed: groups.reduce((sum, group) => sum + group.processed, 0),
    lag: groups.reduce((sum, group) => sum + group.lag, 0),
  };
  const earlier = store.samples.filter(({ time }) => time < sample.time);
  store.samples = [...earlier, sample].slice(-SAMPLES_KEPT);
}
