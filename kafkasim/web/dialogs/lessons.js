// The bundled scenarios, by theme.

import { explain, get } from "../api.js";
import { orToast, setClock, startScenario } from "../commands.js";
import { h } from "../lib/dom.js";
import { words } from "../lib/format.js";
import { button, complaint, iconButton } from "../lib/widgets.js";
import { replayWith } from "../panels/comparison.js";
import { showDialog, store } from "../store.js";
import { searchField } from "./fields.js";
import { editYaml } from "./yaml.js";

/**
 * @typedef {{name: string, description: string, cure: string[], theme: string,
 *   order: [number, number], speed: number}} Lesson
 */

/** @type {Lesson[]} */
let lessons = [];
let asked = false;

/** @param {string} name */
const titleOf = (name) => words(name).replace(/^gc\b/, "GC").replace("zookeeper", "ZooKeeper");

async function load() {
  /** @type {Lesson[]} */
  const listed = await get("view/lessons");
  lessons = listed.sort(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1]);
}

export function openLessons() {
  return orToast(load().then(() => show(null)));
}

/** @param {Lesson} lesson */
async function start({ name, speed }) {
  try {
    await startScenario(name);
    await setClock({ speed });
    showDialog(null);
  } catch (error) {
    show({ name, text: explain(error) });
  }
}

/**
 * Says that a lesson is over, and offers what comes next.
 * @param {string} name
 */
export function afterTheLesson(name) {
  if (!asked) orToast(load());
  asked = true;
  const place = lessons.findIndex((lesson) => lesson.name === name);
  const [cure, next] = place < 0 ? [[], undefined] : [lessons[place].cure, lessons[place + 1]];
  return h(
    "div.ended",
    null,
    h("b", null, "The lesson has ended."),
    cure.length > 0 &&
      !store.comparison &&
      button(null, "Replay with its cure", () => orToast(replayWith(cure))),
    next && button(null, "Next lesson", () => start(next), { "data-tip": titleOf(next.name) }),
  );
}

/** @param {{name: string, text: string} | null} refusal */
function show(refusal) {
  let search = "";

  /** @param {Lesson} lesson */
  function card(lesson) {
    const { name, description } = lesson;
    const edit = () => orToast(get(`view/lessons/${name}`).then(editYaml));
    return h(
      "li",
      { key: name },
      h("button.name", { type: "button", onclick: () => start(lesson) }, titleOf(name)),
      iconButton("code", `Edit the YAML of ${name}`, edit),
      h("p", null, description),
      refusal?.name === name && complaint(refusal.text.replace(/^.*?: (?=[A-Z_]{5})/, "")),
    );
  }

  const searchBox = searchField((text) => {
    search = words(text).toLowerCase();
  });

  function body() {
    const found = lessons.filter((l) =>
      words(`${l.name} ${l.description}`).toLowerCase().includes(search),
    );
    const sections = [...Map.groupBy(found, ({ theme }) => theme)].map(([theme, some]) => [
      h("h2", { key: theme }, theme),
      h("ul.lessons", { key: theme }, some.map(card)),
    ]);
    return h(
      "div.body.tall",
      null,
      searchBox,
      sections,
      !found.length && h("p.hint", null, "No lesson mentions that."),
    );
  }
  showDialog({ title: "Lessons", wide: true, body });
}
