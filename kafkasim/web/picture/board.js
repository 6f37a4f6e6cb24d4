// The picture's nodes: producers, brokers and groups from left to right, the controller above.

/** @import {Snapshot} from "../types.js" */
import { MARKER_LANE } from "../canvas/geometry.js";
import { makeChange } from "../commands.js";
import { addConsumer, addProducer } from "../dialogs/add-client.js";
import { byId, h } from "../lib/dom.js";
import { choice, iconButton } from "../lib/widgets.js";
import { redraw, refresh, store } from "../store.js";
import { term } from "../terms.js";
import { brokerCards } from "./brokers.js";
import { groupCards, producerCards } from "./clients.js";
import { controlPlane } from "./control-plane.js";
import { densityOf, shownPartitions } from "./density.js";

// In pixels, as picture.css has them.
const ABOVE_BROKERS = 112;
const AROUND_ROWS = 45;
const EMPTY_ROW = 22;
const [LOWEST_ROW, TALLEST_ROW] = [16, 44];

/**
 * Brokers and controllers share one range of ids.
 * @param {Snapshot} snapshot
 */
function freeNodeId({ report }) {
  const voters = Object.keys(report.controllers ?? {}).map((name) => Number(name.split("-")[1]));
  let id = Math.max(0, ...Object.keys(report.brokers).map(Number)) + 1;
  while (voters.includes(id)) id += 1;
  return id;
}

/** @param {Snapshot} snapshot */
export function board(snapshot) {
  const density = densityOf(snapshot.report);
  const id = freeNodeId(snapshot);
  const addBroker = () => makeChange({ action: "add_broker", id });
  const detailed = density === "detail";
  const names = detailed ? shownPartitions(snapshot.report).map(([name]) => name.length) : [];
  const style = {
    "--row": detailed ? `${rowHeight(snapshot)}px` : "",
    "--name": `${Math.max(0, ...names) + 1}ch`,
  };
  return h(
    "div.columns",
    { class: density, style },
    controlPlane(snapshot),
    h(
      "section.producers",
      { "aria-label": "Producers" },
      h(
        "h2",
        null,
        term("producer", "Producers"),
        iconButton("plus", "Add a producer", addProducer),
      ),
      h("div.cards", null, producerCards(snapshot)),
    ),
    h(
      "section.brokers",
      { "aria-label": "Brokers" },
      h(
        "h2",
        null,
        term("broker", "Brokers"),
        iconButton("plus", "Add a broker", addBroker),
        density === "overview" && h("span.aside", null, "Overview: open a broker for its replicas"),
        topicFilter(snapshot),
      ),
      h("div.cards", null, brokerCards(snapshot, density)),
    ),
    h(
      "section.groups",
      { "aria-label": "Consumer groups" },
      h(
        "h2",
        null,
        term("consumer group", "Consumers"),
        iconButton("plus", "Add a consumer", addConsumer),
      ),
      h("div.cards", null, groupCards(snapshot)),
    ),
  );
}

/**
 * Rows grow to fill the stage.
 * @param {Snapshot} snapshot
 */
function rowHeight({ report }) {
  const partitions = shownPartitions(report);
  const replicas = partitions.flatMap(([, partition]) => partition.replicas);
  const brokers = Object.keys(report.brokers).length;
  const empty = brokers - new Set(replicas).size;
  const fixed =
    ABOVE_BROKERS + brokers * AROUND_ROWS + empty * EMPTY_ROW + partitions.length * MARKER_LANE;
  const each = (byId("stage").clientHeight - fixed) / Math.max(replicas.length, 1);
  return Math.floor(Math.min(Math.max(each, LOWEST_ROW), TALLEST_ROW));
}

/** @param {Snapshot} snapshot */
function topicFilter({ settings }) {
  const topics = Object.keys(settings.topics).slice(0, 500);
  /** @param {string} topic */
  function choose(topic) {
    store.topic = topic || null;
    redraw();
    refresh();
  }
  const options = [["", "All topics"], ...topics.map((topic) => [topic])];
  const props = { "aria-label": "Topic to show" };
  return topics.length > 1 && choice(options, store.topic ?? "", choose, props);
}
