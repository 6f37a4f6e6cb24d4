// Who is in charge: the KRaft quorum, or ZooKeeper and the broker that it made controller.

/** @import {Controller, Report, Snapshot} from "../types.js" */
import { h } from "../lib/dom.js";
import { plural } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { badge } from "../lib/widgets.js";
import { term } from "../terms.js";
import { nameButton, powerSwitch, selectedLook, statusOf } from "./node.js";

/** @param {Snapshot} snapshot */
export function controlPlane({ report }) {
  const { active, epoch } = report.controller;
  const controllers = Object.entries(report.controllers ?? {});
  return h(
    "section.control-plane",
    { "aria-label": "Control plane", class: controllers.length > 3 && "many" },
    h(
      "div.in-charge",
      null,
      h(
        "h2",
        null,
        term("controller", "Controller"),
        term(report.zookeeper ? "ZooKeeper" : "KRaft"),
      ),
      active
        ? h("p", null, h("b", null, active), ", ", term("controller epoch", `epoch ${epoch}`))
        : badge("down", "warning", "nobody is in charge"),
    ),
    controllers.map((entry) => controllerCard(report, ...entry)),
    zookeeperCard(report),
  );
}

/**
 * @param {Report} report
 * @param {string} name
 * @param {Controller} controller
 */
function controllerCard(report, name, controller) {
  const { looks, badges } = statusOf(report, name, controller);
  const active = report.controller.active === name;
  const role =
    controller.role && `${active ? "active" : controller.role} · epoch ${controller.epoch}`;
  const classes = [...looks, active && "active", selectedLook("controller", name)];
  return h(
    "article.card.controller",
    { key: name, class: classes, "data-node": name, "aria-label": name },
    h(
      "header",
      null,
      icon(active ? "crown" : "controller"),
      nameButton(name, { kind: "controller", name }),
      powerSwitch(name, controller),
    ),
    badges.length ? h("span.badges", null, badges) : h("p", null, role),
  );
}

/** @param {Report} report */
function zookeeperCard(report) {
  const { zookeeper } = report;
  if (!zookeeper) return null;
  const name = "zookeeper";
  const { looks, badges } = statusOf(report, name, zookeeper);
  const size = `${plural(zookeeper.sessions, "session")} · ${plural(zookeeper.nodes, "node")}`;
  return h(
    "article.card.controller",
    {
      key: name,
      class: [...looks, selectedLook(name, name)],
      "data-node": name,
      "aria-label": name,
    },
    h(
      "header",
      null,
      icon("tree"),
      nameButton(name, { kind: "zookeeper", path: "/" }),
      powerSwitch(name, zookeeper),
    ),
    badges.length ? h("span.badges", null, badges) : h("p", null, size),
  );
}
