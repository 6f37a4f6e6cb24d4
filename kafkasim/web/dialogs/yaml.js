// Edits a scenario as text.

import { get } from "../api.js";
import { orToast, startScenario } from "../commands.js";
import { h } from "../lib/dom.js";
import { showForm } from "./dialog.js";

export function editCurrent() {
  return orToast(get("view/scenario").then(editYaml));
}

/** @param {string} text */
export function editYaml(text) {
  const props = { name: "yaml", "aria-label": "Scenario in YAML", spellcheck: "false" };
  showForm({
    title: "Edit the scenario",
    verb: "Run it",
    wide: true,
    fields: () => [
      h("textarea", props, text),
      h("p.hint", null, "It starts from time 0. To replay a downloaded run, paste it here."),
    ],
    submit: (data) => startScenario(String(data.get("yaml"))),
  });
}
