// The panel for whatever is selected.

/** @import {Selected, Snapshot} from "../types.js" */
/** @import {Page} from "./parts.js" */
import { h } from "../lib/dom.js";
import { iconButton } from "../lib/widgets.js";
import { select, store } from "../store.js";
import { consumerPage, groupPage, producerPage } from "./clients.js";
import { recordPage, replicaPage, sentPage } from "./logs.js";
import { brokerPage, controllerPage, zookeeperPage } from "./servers.js";

/** @type {Page} */
const GONE = { title: "Gone", about: "This is no longer part of the cluster.", body: null };

/** @param {Snapshot} snapshot */
export function details(snapshot) {
  const { selected } = store;
  if (!selected) return null;
  const { title, about, body } = pageOf(selected, snapshot) ?? GONE;
  return h(
    "section.details",
    { key: "details", id: "details", tabindex: -1, "aria-label": "Details" },
    h(
      "header",
      null,
      h("h3", { title }, title),
      iconButton("close", "Close the details", () => select(null)),
    ),
    h("div.page", { key: title }, h("p.hint", null, about), body),
  );
}

/**
 * @param {Selected} selected
 * @param {Snapshot} snapshot
 */
function pageOf(selected, snapshot) {
  if (selected.kind === "replica") return replicaPage(snapshot, selected);
  if (selected.kind === "record") return recordPage(snapshot, selected);
  if (selected.kind === "sent") return sentPage(snapshot, selected);
  if (selected.kind === "zookeeper") return zookeeperPage(snapshot, selected.path);
  const pages = {
    broker: brokerPage,
    controller: controllerPage,
    producer: producerPage,
    consumer: consumerPage,
    group: groupPage,
  };
  return pages[selected.kind](snapshot, selected.name);
}
