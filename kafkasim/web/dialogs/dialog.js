// The one modal dialog, and the form that most dialogs are.

/** @import {Content} from "../lib/dom.js" */
import { explain } from "../api.js";
import { byId, h, patch } from "../lib/dom.js";
import { button, complaint, form, iconButton } from "../lib/widgets.js";
import { redraw, showDialog, store } from "../store.js";

const close = () => showDialog(null);
let drawn = store.dialog;

export function drawDialog() {
  const element = /** @type {HTMLDialogElement} */ (byId("dialog"));
  const { dialog } = store;
  if (dialog !== drawn) patch(element);
  if (!dialog) {
    drawn = null;
    element.close();
    return;
  }
  element.className = dialog.wide ? "wide" : "";
  element.oncancel = close;
  patch(
    element,
    h(
      "header",
      null,
      h("h3", { id: "dialog-title" }, dialog.title),
      iconButton("close", "Close", close),
    ),
    dialog.body(),
  );
  if (!element.open) element.showModal();
  if (dialog !== drawn) {
    /** @type {HTMLElement | null} */ (element.querySelector("input, select, textarea"))?.focus();
  }
  drawn = dialog;
}

/**
 * A form that closes once the service accepts it, and otherwise says why not.
 * @param {object} options
 * @param {string} options.title
 * @param {string} options.verb The text of the button that submits it.
 * @param {() => Content} options.fields
 * @param {(data: FormData) => Promise<unknown>} options.submit
 * @param {() => boolean} [options.ready]
 * @param {boolean} [options.wide]
 */
export function showForm({ title, verb, fields, submit, ready = () => true, wide }) {
  let problem = "";
  let busy = false;
  /** @param {FormData} data */
  async function send(data) {
    if (busy || !ready()) return;
    busy = true;
    problem = await submit(data).then(() => "", explain);
    busy = false;
    if (problem || store.dialog?.body !== body) return redraw();
    close();
  }
  const body = () =>
    form(
      send,
      h("div.body", null, fields()),
      h(
        "footer",
        null,
        problem && complaint(problem),
        button(null, "Cancel", close, { key: "cancel" }),
        h("button.button.primary", { key: "submit", disabled: !ready() }, verb),
      ),
    );
  showDialog({ title, wide, body });
}
