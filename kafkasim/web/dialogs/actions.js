// Every fault and change. Their forms are made from the API's schema, so none can be missing.

/** @import {Action} from "../commands.js" */
/** @import {Row} from "./settings.js" */
import { apiSchemas, get, Refusal } from "../api.js";
import { act, announce, orToast } from "../commands.js";
import { byId, h } from "../lib/dom.js";
import { brokerName, words } from "../lib/format.js";
import { choice, field } from "../lib/widgets.js";
import { redraw, showDialog, store } from "../store.js";
import { capital, fieldWords } from "../wording.js";
import { showForm } from "./dialog.js";
import { settingsLinks } from "./settings.js";

/**
 * @typedef {{type?: string | string[], enum?: string[], items?: Schema, anyOf?: Schema[],
 *   $ref?: string, description?: string, default?: unknown, examples?: unknown[],
 *   properties?: Record<string, Schema>, required?: string[]}} Schema
 * @typedef {{name: string, kind: "faults" | "changes", schema: Schema}} Offer
 */

const MOST_SUGGESTED = 200;
const SELECTORS = ["controller", "brokers", "controllers", "servers", "clients"];

/** @returns {Promise<Offer[]>} */
async function offers() {
  const schemas = await apiSchemas();
  const unions = /** @type {const} */ ([
    ["faults", schemas.AnyFault],
    ["changes", schemas.AnyChange],
  ]);
  return unions.flatMap(([kind, { discriminator }]) =>
    Object.entries(discriminator.mapping).map(([name, path]) => {
      return { name, kind, schema: schemas[String(path).replace(/.*\//, "")] };
    }),
  );
}

/** @param {Record<string, string>} [given] Fields that are known already, such as a target. */
export function openActions(given = {}) {
  /** @param {Offer[]} all */
  function show(all) {
    const fitting = all.filter(({ schema }) =>
      Object.keys(given).every((name) => schema.properties?.[name]),
    );
    const card = (/** @type {Offer} */ { name, schema }) =>
      h(
        "li",
        null,
        h("button.name", { type: "button", onclick: () => openAction(name, given) }, words(name)),
        h("p", null, schema.description),
      );
    const sections = [...Map.groupBy(fitting, ({ kind }) => kind)].map(([kind, some]) => [
      h("h2", null, kind),
      h("ul.lessons", null, some.map(card)),
    ]);
    const subject = Object.values(given).join(", ");
    const list = h("div.body.tall", null, sections, !subject && settingsLinks());
    const title = subject ? `Faults and changes for ${subject}` : "Faults, changes and settings";
    showDialog({ title, wide: true, body: () => list });
  }
  return orToast(offers().then(show));
}

/**
 * @param {string} name
 * @param {Record<string, string>} [given]
 */
export function openAction(name, given = {}) {
  async function load() {
    const offer = (await offers()).find((each) => each.name === name);
    if (offer) showAction(offer, given, await defaultsOf(name));
  }
  return orToast(load());
}

/**
 * The settings of what an action adds. Each client library has its own names for them.
 * @param {string} action
 * @param {string | null} [profile]
 * @returns {Promise<Row[]>}
 */
async function defaultsOf(action, profile = null) {
  const kind = /^(?:add|create)_(broker|topic|producer|consumer|processor)$/.exec(action)?.[1];
  return kind ? get("view/defaults", { kind, profile }) : [];
}

/**
 * @param {Offer} offer
 * @param {Record<string, string>} given
 * @param {Row[]} settings Those that its `config` can hold.
 */
function showAction({ name, kind, schema }, given, settings) {
  const { properties = {}, required = [] } = schema;
  let offered = settings;
  const rank = (/** @type {string} */ key) =>
    key === "note" ? 3 : key === "config" ? 2 : Number(!required.includes(key));
  const keys = Object.keys(properties)
    .filter((key) => key !== "action")
    .sort((a, b) => rank(a) - rank(b));

  /** @param {Event} event */
  async function followProfile(event) {
    const control = /** @type {HTMLSelectElement} */ (event.target);
    if (control.name !== "profile") return;
    const profile = control.value;
    const rows = await defaultsOf(name, profile || null);
    if (control.value === profile) offered = rows;
    redraw();
  }

  /** @param {Refusal | null} refusal */
  const fields = (refusal) => [
    h("p", null, schema.description),
    h(
      "div.action-fields",
      { onchange: (/** @type {Event} */ event) => orToast(followProfile(event)) },
      keys.map((key) => {
        const label = capital(fieldWords(key)) + (required.includes(key) ? " *" : "");
        const problem = refusal?.field === key ? refusal.message : undefined;
        const control = controlFor(key, properties[key], given[key] ?? "", offered);
        return field(`action-${key}`, label, control, {
          hint: properties[key].description,
          problem,
        });
      }),
    ),
  ];

  /** @param {FormData} data */
  async function submit(data) {
    /** @type {Action} */
    const action = { action: name };
    for (const key of keys) {
      const text = String(data.get(key) ?? "").trim();
      if (text) action[key] = read(key, properties[key], text);
    }
    announce(action, await act(kind, action, keys));
  }
  const title = capital(words(name));
  showForm({ title, verb: title, wide: keys.length > 5, fields, submit });
}

/**
 * The forms that a field's value may take.
 * @param {Schema} schema
 * @returns {Schema[]}
 */
const formsOf = (schema) =>
  schema.anyOf?.flatMap(formsOf) ?? (schema.type === "null" ? [] : [schema]);

/**
 * @param {string} name
 * @param {Schema} schema
 * @param {string} value
 * @param {Row[]} settings
 * @returns {(props: Record<string, unknown>) => import("../lib/dom.js").Content}
 */
function controlFor(name, schema, value, settings) {
  const forms = formsOf(schema);
  const options = forms[0].type === "boolean" ? ["false", "true"] : forms[0].enum;
  if (options && forms.length === 1) {
    const usual = [["", schema.default == null ? "" : `${schema.default} (default)`]];
    const others = options.filter((option) => option !== String(schema.default)).map((o) => [o]);
    return (props) => choice([...usual, ...others], value, () => {}, { ...props, name });
  }
  if (name === "config") return (props) => configControl(props, settings);
  const example = schema.default || forms[0].examples?.[0];
  const placeholder = example ? `${schema.default ? "" : "such as "}${example}` : null;
  const suggested = (options ?? suggestionsFor(name, forms[0])).slice(0, MOST_SUGGESTED);
  const list = `suggested-${name}`;
  return (props) => [
    h("input", { ...props, name, value, placeholder, list, autocomplete: "off" }),
    h(
      "datalist",
      { id: list },
      suggested.map((text) => h("option", { value: text })),
    ),
  ];
}

/**
 * @param {Record<string, unknown>} props
 * @param {Row[]} settings
 */
function configControl(props, settings) {
  /** @param {string} line */
  function add(line) {
    const area = /** @type {HTMLTextAreaElement} */ (byId(String(props.id)));
    if (line) area.value = `${area.value.trim()}\n${line}`.trim();
  }
  const lines = settings.map(({ name, value }) => [`${name}=${value}`]);
  const placeholder = "name=value, one on each line";
  return [
    h("textarea", { ...props, name: "config", placeholder, spellcheck: "false" }),
    lines.length > 0 &&
      choice([["", "Add a setting…"], ...lines], "", add, { "aria-label": "Add a setting" }),
  ];
}

/**
 * @param {string} name
 * @param {Schema} schema
 */
function suggestionsFor(name, schema) {
  if (!store.snapshot || schema.type === "integer") return [];
  const { report, settings } = store.snapshot;
  const clients = [...new Set([report.producers, report.consumers].flatMap(Object.keys))];
  const brokers = Object.keys(report.brokers).map(brokerName);
  const servers = [...new Set([...brokers, ...Object.keys(report.controllers ?? {})])];
  if (name === "target" || name === "from") return [...servers, ...SELECTORS, ...clients];
  if (["topic", "topics", "output"].includes(name)) return Object.keys(settings.topics);
  if (name === "partition") return Object.keys(report.partitions);
  if (name === "group") return Object.keys(report.groups);
  return name === "client" ? clients : [];
}

/**
 * The service reads numbers and keywords from text, so only lists and settings are taken apart.
 * @param {string} name
 * @param {Schema} schema
 * @param {string} text
 */
function read(name, schema, text) {
  if (name === "config") return readConfig(text);
  const forms = formsOf(schema);
  const list = forms.find(({ type }) => type === "array");
  if (list?.items?.type === "array" || forms[0].$ref) {
    try {
      return JSON.parse(text);
    } catch {
      throw new Refusal(400, "Write it with brackets, such as [[1, 2], [2, 3]].", name);
    }
  }
  const items = text.replace(/^\[(.*)\]$/, "$1").split(",");
  return list && (items.length > 1 || text !== items[0]) ? items.map((item) => item.trim()) : text;
}

/** @param {string} text */
function readConfig(text) {
  const lines = text.split("\n").filter((line) => line.trim());
  const entries = lines.map((line) => {
    const [, name, value] = /^\s*([^=:\s]+)\s*[=:]\s*(.*?)\s*$/.exec(line) ?? [];
    if (!name) throw new Refusal(400, `Write “${line.trim()}” as name=value.`, "config");
    return [name, value || null];
  });
  return Object.fromEntries(entries);
}
