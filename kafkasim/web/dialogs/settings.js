// Every modelled setting of a topic, a group, a broker or a client, as the service lists them.

import { get } from "../api.js";
import { change, orToast, restart } from "../commands.js";
import { minimumRemark, setting } from "../details/setting.js";
import { h } from "../lib/dom.js";
import { button } from "../lib/widgets.js";
import { showDialog, store } from "../store.js";
import { searchField } from "./fields.js";

/**
 * @typedef {{name: string, value: string, own: boolean, fixed?: boolean}} Row
 * @typedef {{topic: string} | {group: string} | {target: string}} Subject
 */

const MOST_LINKS = 30; // Of each kind. The others are reached through their details.
const OWN_VALUE = "Its own value. Empty goes back to the default.";
const READ_AT_START =
  "Brokers read some settings only as they start. For those, Restart starts the run again with " +
  "the new value on every broker.";

/** @param {Subject} subject */
export function settingsButton(subject, label = "All settings") {
  return button("sliders", label, () => openSettings(subject));
}

export function settingsLinks() {
  if (!store.snapshot) return null;
  const { report, settings } = store.snapshot;
  const some = (/** @type {object} */ named) => Object.keys(named).slice(0, MOST_LINKS);
  const clients = some({ ...settings.producers, ...settings.consumers });
  return [
    h("h2", null, "Settings"),
    h(
      "div.actions",
      null,
      settingsButton({ target: "brokers" }, "all brokers"),
      some(settings.topics).map((topic) => settingsButton({ topic }, `topic ${topic}`)),
      some(report.groups).map((group) => settingsButton({ group }, `group ${group}`)),
      clients.map((target) => settingsButton({ target }, target)),
    ),
  ];
}

/** @param {Subject} subject */
function openSettings(subject) {
  /** @type {Row[]} */
  let rows = [];
  let search = "";
  const [[kind, name]] = Object.entries(subject);

  async function load() {
    rows = await get("view/config", subject);
  }

  /** @param {Row} row */
  function control({ name: key, value, own, fixed }) {
    /** @param {string} text */
    const apply = (text) =>
      fixed
        ? restart(true, [`cluster.config.${key}=${text}`]).then(() => null)
        : change({ action: "set_config", ...subject, config: { [key]: text || null } });
    const remark = key === "min.insync.replicas" && kind === "topic" && minimumRemark(name);
    const hint = remark || (own && !fixed ? OWN_VALUE : undefined);
    return setting(key, value, apply, {
      hint,
      scope: `all-${kind}`,
      verb: fixed ? "Restart" : "Apply",
      afterwards: load,
    });
  }

  const searchBox = searchField((text) => {
    search = text.trim().toLowerCase();
  });

  function body() {
    const found = rows.filter((row) => row.name.includes(search));
    const isClient = kind === "target" && !/^broker(s|-\d+)$/.test(name);
    return h(
      "div.body.tall",
      null,
      searchBox,
      isClient && h("p.hint", null, "A client restarts when one of its settings changes."),
      found.some(({ fixed }) => fixed) && h("p.hint", null, READ_AT_START),
      store.past && h("p.hint", null, "These are the values now, not at the moment shown."),
      h("div.action-fields.settings", { key: "settings" }, found.map(control)),
      !found.length && h("p.hint", null, "No simulated setting has that in its name."),
    );
  }
  const title = `Settings of ${kind === "target" ? "" : `${kind} `}${name}`;
  store.outcomes.clear();
  return orToast(load().then(() => showDialog({ title, wide: true, body })));
}
