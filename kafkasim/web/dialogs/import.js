// Makes a scenario from a cluster's own files, which may be pasted, chosen or dropped on the page.

import { call, Refusal } from "../api.js";
import { refuseText } from "../commands.js";
import { h } from "../lib/dom.js";
import { field, iconButton } from "../lib/widgets.js";
import { redraw, store, toast } from "../store.js";
import { showForm } from "./dialog.js";
import { editYaml } from "./yaml.js";

const TITLE = "Import your cluster";
const MOST_BYTES = 5_000_000;
const KINDS =
  "A compose file, Strimzi's resources, a server's or a client's properties, or the output of " +
  "kafka-topics.sh or kafka-consumer-groups.sh. They go only to this service.";

/** @type {Map<string, {name: string, text: string}>} */
const files = new Map();

export function openImport() {
  if (store.dialog?.title === TITLE) return;
  files.clear();
  showForm({ title: TITLE, verb: "Import", wide: true, fields, submit });
}

/** Files can be dropped anywhere on the page. */
export function acceptDrops() {
  document.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (store.dialog?.edited?.() && store.dialog.title !== TITLE) return;
    openImport();
    add([...event.dataTransfer.files]);
  });
}

/** @param {File[]} chosen */
async function add(chosen) {
  for (const file of chosen) {
    const content = file.size <= MOST_BYTES && (await file.arrayBuffer().catch(() => null));
    if (!content) {
      toast(`${file.name} is not a file of at most 5 MB.`);
      continue;
    }
    // Windows tools save UTF-16, with a byte order mark.
    const encoding = { 255: "utf-16le", 254: "utf-16be" }[new Uint8Array(content)[0]];
    const text = new TextDecoder(encoding).decode(content);
    // Each server's file may well be called server.properties.
    files.set(file.name + text, { name: file.name, text });
  }
  redraw();
}

function fields() {
  /** @param {Event} event */
  function onchange(event) {
    const input = /** @type {HTMLInputElement} */ (event.target);
    add([...(input.files ?? [])]);
  }
  const listed = [...files].map(([key, { name }]) =>
    h(
      "li",
      null,
      name,
      iconButton("close", `Leave out ${name}`, () => files.delete(key) && redraw()),
    ),
  );
  return [
    h("p", null, KINDS),
    field("pasted", "Paste one here", (props) =>
      h("textarea.pasted", { ...props, name: "pasted", spellcheck: "false" }),
    ),
    field("chosen", "Choose files, or drop them here", (props) =>
      h("input", { ...props, type: "file", multiple: true, onchange }),
    ),
    h("ul.files", null, listed),
  ];
}

/** @param {FormData} data */
async function submit(data) {
  const pasted = String(data.get("pasted"));
  const all = [...files.values(), ...(pasted.trim() ? [{ name: "pasted", text: pasted }] : [])];
  if (!all.length) throw new Refusal(400, "Paste, choose or drop at least one file.");
  const { text, notes } = await call("POST", "import", { files: all }).catch(refuseText);
  editYaml(text, notes);
}
