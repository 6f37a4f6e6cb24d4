// The bundled scenarios.

import { explain, get } from "../api.js";
import { orToast, startScenario } from "../commands.js";
import { h, typed } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { complaint, iconButton } from "../lib/widgets.js";
import { withoutFlags } from "../panels/caption.js";
import { redraw, showDialog } from "../store.js";
import { editYaml } from "./yaml.js";

/** @typedef {{name: string, description: string}} Lesson */

const FIRST = [
  "demo",
  "slow-consumer",
  "idle-consumers",
  "too-many-replicas",
  "redelivery",
  "leader-crash",
];

export function openLessons() {
  return orToast(get("view/lessons").then(show));
}

/** @param {Lesson[]} lessons */
function show(lessons) {
  let search = "";
  let refusal = { name: "", text: "" };

  /** @param {string} name */
  function start(name) {
    startScenario(name).then(
      () => showDialog(null),
      (error) => {
        refusal = { name, text: explain(error) };
        redraw();
      },
    );
  }

  /** @param {Lesson} lesson */
  function card({ name, description }) {
    const edit = () => orToast(get(`view/lessons/${name}`).then(editYaml));
    return h(
      "li",
      { key: name },
      h("button.name", { type: "button", onclick: () => start(name) }, words(name)),
      iconButton("code", `Edit the YAML of ${name}`, edit),
      h("p", null, withoutFlags(description)),
      refusal.name === name && complaint(refusal.text),
    );
  }

  /** @param {Event} event */
  function oninput(event) {
    search = words(typed(event)).toLowerCase();
    redraw();
  }

  function body() {
    const found = lessons.filter((l) =>
      words(`${l.name} ${l.description}`).toLowerCase().includes(search),
    );
    const first = FIRST.flatMap((name) => found.filter((lesson) => lesson.name === name));
    const others = found.filter(({ name }) => !FIRST.includes(name));
    const section = (/** @type {string} */ title, /** @type {Lesson[]} */ some) =>
      some.length > 0 && [h("h2", null, title), h("ul.lessons", { key: title }, some.map(card))];
    return h(
      "div.body.tall",
      null,
      h("input", { type: "search", placeholder: "Search", "aria-label": "Search", oninput }),
      section("Start here", first),
      section("Incidents and settings", others),
      !found.length && h("p.hint", null, "No lesson mentions that."),
    );
  }
  showDialog({ title: "Lessons", wide: true, body });
}
