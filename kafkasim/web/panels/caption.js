// The line above the picture: the scenario's latest note, or the state of the connection.

/** @import {Snapshot} from "../types.js" */
import { askForToken } from "../dialogs/token.js";
import { h } from "../lib/dom.js";
import { clockTime } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { button } from "../lib/widgets.js";
import { store } from "../store.js";

const INVITATION = "Click anything to see its details, or switch something off.";

/**
 * A bundled scenario's description ends with the command-line flags for its cure.
 * @param {string} description
 */
export const withoutFlags = (description) => description.split(/\s--set /)[0];

/** @param {Snapshot | null} snapshot */
export function caption(snapshot) {
  if (store.connection === "lost") {
    const stale = snapshot ? " This is the last that it showed." : "";
    return [icon("cut"), h("p", null, `The service is not answering.${stale} Reconnecting…`)];
  }
  if (store.connection === "locked") {
    const text = h("p", null, "This service needs its token.");
    return [icon("warning"), text, button(null, "Enter the token", askForToken)];
  }
  if (!snapshot) return h("p", null, "Connecting…");
  const { note } = store;
  const text = note?.message ?? (withoutFlags(snapshot.settings.description) || INVITATION);
  return [
    icon("note"),
    h("p", { key: note?.id, title: text }, text),
    note && h("time", null, clockTime(note.at)),
  ];
}
