// What the controls ask of the service.

import { call, explain, get } from "./api.js";
import { refresh, select, store, toast } from "./store.js";

/**
 * Rejects if the service refuses.
 * @param {string} method
 * @param {string} path
 * @param {object | string} [body]
 */
function send(method, path, body) {
  return call(method, path, body).finally(refresh);
}

/**
 * For a control that has no field beside which to explain a refusal.
 * @param {Promise<unknown>} request
 */
export function orToast(request) {
  return request.catch((error) => toast(explain(error)));
}

/** @param {object} action */
export const change = (action) => send("POST", "changes", action);

/** @param {object} action */
export const startFault = (action) => orToast(send("POST", "faults", action));

/** @param {number} id */
export const healFault = (id) => orToast(send("DELETE", `faults/${id}`));

export const healAll = () => orToast(send("DELETE", "faults"));

/**
 * @param {string} target
 * @param {boolean} on
 */
export function switchNode(target, on) {
  return on ? orToast(change({ action: "heal", target })) : startFault({ action: "crash", target });
}

/** @param {{speed?: number, paused?: boolean}} clock */
export const setClock = (clock) => orToast(send("PATCH", "clock", clock));

export const togglePause = () => setClock({ paused: !store.snapshot?.clock.paused });

let stepping = Promise.resolve();

/** Steps wait their turn, since two at once would end at the same time. */
export function step() {
  stepping = stepping.then(async () => {
    if (!store.snapshot?.clock.paused) await setClock({ paused: true });
    await orToast(send("POST", "clock/advance", { by: "1 tick" }));
  });
}

/** @param {object | string} scenario Its data, its YAML, or a bundled one's name. */
export async function startScenario(scenario) {
  store.topic = null;
  select(null);
  const { warnings } = await send("PUT", "scenario", scenario);
  toast(warnings.join(" "));
}

export const restart = () => orToast(get("view/scenario").then(startScenario));

export function downloadRun() {
  const save = (/** @type {string} */ text) => {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
    link.download = `${store.snapshot?.report.scenario}-run.yaml`;
    link.click();
    URL.revokeObjectURL(link.href);
  };
  return orToast(get("view/recording").then(save));
}
