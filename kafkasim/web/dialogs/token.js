// Asks for the service's token, and keeps it for this tab only.

import { get, Refusal, setToken } from "../api.js";
import { h } from "../lib/dom.js";
import { field } from "../lib/widgets.js";
import { refresh, store } from "../store.js";
import { showForm } from "./dialog.js";

const TITLE = "This service needs its token";

export function askForToken() {
  if (store.dialog?.title === TITLE) return;
  const hint = "Whoever started the service chose it. It is kept until this tab closes.";
  showForm({
    title: TITLE,
    verb: "Connect",
    fields: () =>
      field(
        "token",
        "Token",
        (props) => h("input", { ...props, name: "token", type: "password" }),
        { hint },
      ),
    async submit(data) {
      // A header carries bytes, and the service compares them with the token's UTF-8.
      const bytes = new TextEncoder().encode(String(data.get("token")).trim());
      setToken(String.fromCharCode(...bytes));
      await get("clock").catch((error) => {
        throw error.status === 401 ? new Refusal(401, "That is not the token.") : error;
      });
      refresh();
    },
  });
}
