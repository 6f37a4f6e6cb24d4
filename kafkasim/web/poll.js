// Keeps the store up to date. One round is under way at most, so a slow page only asks less often.

/** @import {ClusterEvent, Message, Report, Settings, Snapshot} from "./types.js" */
import { get, Refusal } from "./api.js";
import { tailLength } from "./canvas/strips.js";
import { loadDetail } from "./details/load.js";
import { askForToken } from "./dialogs/token.js";
import { topicOf } from "./lib/format.js";
import { densityOf } from "./picture/density.js";
import { redraw, signals, store } from "./store.js";

const INTERNAL_TOPICS = ["__consumer_offsets", "__transaction_state"];
const POLL_MS = 250;
const LEAST_REST_MS = 100;
const LARGE = 200; // Partitions and clients.
const RETRY_MS = 1000;
const REST_PER_WORK = 3;
const EVENTS_ASKED = 5000;
const EVENTS_KEPT = 300;
const SAMPLES_KEPT = 240;

let lastEvent = 0;
let lastMessage = 0;

/** @typedef {{messages: Message[], events: ClusterEvent[], restarted: boolean}} News */

/** @param {(snapshot: Snapshot, news: News) => void} onNews */
export async function poll(onNews) {
  let wake = () => {};
  let durations = [0, 0];
  signals.addEventListener("refresh", () => wake());
  document.addEventListener("visibilitychange", () => wake());
  for (;;) {
    const woken = new Promise((resolve) => {
      wake = () => resolve(null);
    });
    const started = performance.now();
    const round = await fetchRound().catch(disconnect);
    // One slow round may only have waited for a new scenario to boot.
    durations = [durations[1], performance.now() - started];
    const took = Math.min(...durations);
    store.connection = round ? "live" : store.connection;
    redraw();
    if (round) onNews(round.snapshot, round.news);
    const rest = round ? restAfter(round.snapshot.report, took) : RETRY_MS;
    const waiting = document.hidden || store.connection === "locked";
    const timer = waiting ? undefined : setTimeout(wake, rest);
    await woken;
    clearTimeout(timer);
  }
}

/**
 * A large cluster's report takes time that the simulation could use, so it is asked for less often.
 * @param {Report} report
 * @param {number} took
 */
function restAfter(report, took) {
  const { partitions, producers, consumers } = report;
  const size = [partitions, producers, consumers].flatMap(Object.keys).length;
  return Math.max(POLL_MS - took, size > LARGE ? took * REST_PER_WORK : LEAST_REST_MS);
}

/** @param {unknown} error */
function disconnect(error) {
  const locked = error instanceof Refusal && error.status === 401;
  store.connection = locked ? "locked" : "lost";
  if (locked) askForToken();
  lastEvent = lastMessage = 0; // It may be another process that answers next.
  return null;
}

/**
 * Most of a coordinator's topic holds nothing. It is drawn whole only when it is the chosen topic.
 * @param {Report} report
 */
function hideEmptyInternalPartitions({ partitions }) {
  for (const [name, { log_end_offset: end }] of Object.entries(partitions)) {
    const topic = topicOf(name);
    if (!end && INTERNAL_TOPICS.includes(topic) && topic !== store.topic) delete partitions[name];
  }
}

async function fetchPicture() {
  /** @type {Report} */
  const report = await get("state");
  if (store.topic !== null && !report.partitions[`${store.topic}/0`]) store.topic = null;
  hideEmptyInternalPartitions(report);
  const drawsLogs = densityOf(report) !== "overview";
  const { selected } = store;
  const [clock, traffic, logs, detail] = await Promise.all([
    get("clock"),
    get("view/traffic", { after: lastMessage }),
    drawsLogs ? get("view/logs", { tail: tailLength(), topic: store.topic }) : {},
    selected && loadDetail(selected, report),
  ]);
  return { report, clock, traffic, logs, selected, detail };
}

async function fetchRound() {
  const picture = await fetchPicture();
  // Ids only fall when another process has taken the service's place.
  if ((picture.report.events.at(-1)?.id ?? Infinity) < lastEvent) lastEvent = 0;
  /** @type {ClusterEvent[]} They come last, so a truncation is told no later than it shows. */
  const events = await get("events", { after: lastEvent, limit: EVENTS_ASKED });
  const start = events.findLastIndex((event) => event.type === "scenario_started");
  const restarted = start >= 0 || lastEvent === 0;
  // After a restart, the first picture may be of the run before.
  const { report, clock, traffic, logs, selected, detail } = restarted
    ? await fetchPicture()
    : picture;
  const previous = store.snapshot;
  /** @type {Settings} Every change to them comes with an event. */
  const settings = events.length || !previous ? await get("view/settings") : previous.settings;
  // Users choose these names, and "constructor" is a fine one.
  for (const section of [report, settings]) {
    for (const named of [section.producers, section.consumers]) Object.setPrototypeOf(named, null);
  }
  const snapshot = { report, clock, settings, tails: logs, cutLinks: traffic.cut_links };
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
