// What the controls ask of the service.

import { call, explain, get, Refusal } from "./api.js";
import { words } from "./lib/format.js";
import { nextRound, refresh, select, store, toast } from "./store.js";
import { readRefusal, withoutOrigin } from "./wording.js";

/** @typedef {{action: string} & Record<string, unknown>} Action */
/** @typedef {{status: string, error: string | null, location?: string, warnings?: string[]}} Receipt */

/**
 * Rejects if the service refuses.
 * @param {string} method
 * @param {string} path
 * @param {object | string} [body]
 */
export function send(method, path, body) {
  return call(method, path, body).finally(refresh);
}

/**
 * For a control that has no field beside which to explain a refusal.
 * @param {Promise<unknown>} request
 */
export function orToast(request) {
  return request.catch((error) => toast(explain(error)));
}

/** @type {Promise<unknown> | null} */
let leaving = null;

/** If an earlier moment is shown, it becomes the present, so that something else can happen. */
export async function leavePast() {
  const { past, snapshot } = store;
  if (!past || !snapshot) return;
  const resume = past.playing;
  past.playing = false;
  leaving ??= send("POST", `view/continue?at=${snapshot.report.time}`)
    .then(() => {
      store.past = null;
      return resume && setClock({ paused: false });
    })
    .finally(() => {
      leaving = null;
    });
  await leaving;
}

/**
 * @param {"faults" | "changes"} kind
 * @param {Action} action
 * @param {string[]} [fields] Those that a refusal may name, beyond the ones given.
 * @returns {Promise<Receipt>}
 */
export async function act(kind, action, fields = []) {
  await leavePast();
  return send("POST", kind, action).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    const names = [action.action, ...Object.keys(action), ...fields];
    const { field, text } = readRefusal(error.message, names);
    throw new Refusal(error.status, text, field);
  });
}

/** @param {Action} action */
export const change = (action) => act("changes", action);

/**
 * Waits until a change is done, which may take simulated time. Rejects if it fails.
 * @param {Receipt} receipt
 */
export async function settled(receipt) {
  await nextRound();
  const { runs } = store;
  let { status, error } = receipt;
  while (status === "pending" && receipt.location) {
    if (store.runs !== runs) throw new Refusal(409, "The run started again before it was done.");
    ({ status, error } = await get(receipt.location));
    await nextRound();
  }
  if (status === "failed") throw new Refusal(409, `It failed: ${error}.`);
}

/** Why a change has not been made yet. */
export function whyPending() {
  const { clock, report } = store.snapshot ?? {};
  if (clock?.paused) return "Pending: the clock is paused.";
  return report?.controller.active ? "Pending…" : "Pending: no controller is in charge.";
}

/**
 * Tells how a change that has no field of its own is getting on.
 * @param {Action} action
 * @param {Receipt} receipt
 */
export function announce(action, receipt) {
  const what = `Asked to ${words(action.action)}.`;
  const warnings = receipt.warnings?.join(" ") ?? "";
  if (receipt.status !== "pending") return toast(warnings);
  toast(`${what} ${whyPending()}`);
  settled(receipt).then(
    () => toast(`${what} Done. ${warnings}`),
    (error) => toast(`${what} ${explain(error)}`),
  );
}

/** @type {Set<string>} */
const underWay = new Set();

/**
 * A second press does nothing until the page shows what the first did.
 * @param {unknown} what
 * @param {() => Promise<unknown>} request
 */
async function once(what, request) {
  const key = JSON.stringify(what);
  if (underWay.has(key)) return;
  underWay.add(key);
  await orToast(request());
  await nextRound();
  underWay.delete(key);
}

/** @param {Action} action */
export const startFault = (action) => once(action, () => act("faults", action));

/** @param {Action} action */
export const makeChange = (action) =>
  once(action, async () => announce(action, await change(action)));

/** @param {number} fault */
export const healFault = (fault) => makeChange({ action: "heal", fault });

export const healAll = () => makeChange({ action: "heal" });

/**
 * @param {string} target
 * @param {boolean} on
 */
export function switchNode(target, on) {
  return on ? makeChange({ action: "heal", target }) : startFault({ action: "crash", target });
}

/** @param {{speed?: number, paused?: boolean}} clock */
export const setClock = (clock) => orToast(send("PATCH", "clock", clock));

/**
 * Passes on a refusal of text that the viewer gave, in the page's words.
 * @param {unknown} error
 * @returns {never}
 */
export function refuseText(error) {
  throw error instanceof Refusal ? new Refusal(400, withoutOrigin(error.message)) : error;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object | string} body
 */
async function startOver(method, path, body) {
  const resume = store.past?.wasPlaying;
  const { warnings } = await send(method, path, body).catch(refuseText);
  store.past = null;
  select(null);
  toast(warnings.join(" "));
  if (resume) await setClock({ paused: false });
}

/** @param {object | string} scenario Its data, its YAML, or a bundled one's name. */
export async function startScenario(scenario) {
  store.topic = null;
  await startOver("PUT", "scenario", scenario);
  store.comparison = null;
}

/**
 * @param {boolean} keep Whether the viewer's faults and changes happen again, at the same times.
 * @param {string[]} [set] Overrides, as for `--set`.
 */
export const restart = (keep, set = []) => startOver("POST", "view/restart", { keep, set });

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
