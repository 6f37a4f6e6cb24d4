// Works out what each panel shows, from Prometheus's answers on standard input. See grafana.py.
//
// Transformations, overrides, mappings, thresholds, units, colours and gaps are @grafana/data's
// own work. The data source's server side and the panels are not published as libraries, so the
// few steps that they add are written out here.
const fs = require("node:fs");

require("react-use"); // Before there is a window, or it would want a document too.
globalThis.window = new EventTarget();
globalThis.navigator ??= { languages: ["en"] };
const grafana = require("@grafana/data");
const { lastValueFrom } = require("rxjs");

const theme = grafana.createTheme();
const replaceVariables = (text) => text;

grafana.standardTransformersRegistry.setInit(() => {
  const transformer = grafana.standardTransformers.filterFieldsByNameTransformer;
  return [{ id: transformer.id, name: transformer.name, transformation: async () => transformer }];
});
grafana.standardFieldConfigEditorRegistry.setInit(() =>
  ["unit", "min", "decimals", "noValue", "color", "mappings", "thresholds"].map((id) => ({
    id,
    path: id,
    name: id,
    process: (value) => value,
    shouldApply: (field) => field.type === "number",
  })),
);

// The data source gives a frame for each series, and one with no fields if there is no series.
function toFrames({ target, result }, stepMs) {
  const { refId, legendFormat } = target;
  if (result.length === 0) return [{ refId, fields: [], length: 0 }];
  return result.map(({ metric, value, values = [value] }) => {
    const displayNameFromDS = legendFormat.replace(/{{(\w+)}}/g, (_, label) => {
      if (!metric[label]) throw new Error(`No ${label} for the legend of ${target.expr}`);
      return metric[label];
    });
    const times = values.map(([seconds]) => seconds * 1000);
    const numbers = values.map(([, text]) => Number(text.replace("Inf", "Infinity")));
    return grafana.createDataFrame({
      refId,
      fields: [
        { name: "Time", type: "time", config: { interval: stepMs }, values: times },
        { name: "Value", type: "number", config: { displayNameFromDS }, values: numbers },
      ],
    });
  });
}

function look(display, opacity = 1) {
  const { alpha, asHexString } = grafana.colorManipulator;
  return {
    text: grafana.formattedValueToString(display),
    colour: asHexString(alpha(display.color, opacity)).slice(0, 7),
  };
}

function withGaps(frame, { from, to }) {
  const options = { frame, refFieldPseudoMin: from, refFieldPseudoMax: to };
  return grafana.nullToValue(grafana.applyNullInsertThreshold(options)).fields[1];
}

function showStat({ options, fieldConfig }, data) {
  const { reduceOptions } = options;
  const given = { data, fieldConfig, reduceOptions, replaceVariables, theme };
  return { values: grafana.getFieldDisplayValues(given).map(({ display }) => look(display)) };
}

function showTimeline({ fieldConfig: { defaults } }, data, range) {
  if (data.length === 0) return { message: defaults.noValue ?? "No data" };
  const frames = data.filter((frame) => frame.length > 0);
  if (frames.length === 0) return { message: "Data does not have a time field" };
  const bands = frames.map((frame) => {
    const field = withGaps(frame, range);
    const state = (value) => look(field.display(value), defaults.custom.fillOpacity / 100);
    const last = field.values.at(-1);
    return {
      name: grafana.getFieldDisplayName(field, frame, data),
      states: [...new Set(field.values)].filter((value) => value !== null).map(state),
      now: last === null ? null : state(last),
    };
  });
  return { series: bands };
}

function showGraph({ fieldConfig: { defaults } }, data, range) {
  const frames = data.filter((frame) => frame.length > 0);
  if (frames.length === 0) return { message: defaults.noValue ?? "No data" };
  const lines = frames.map((frame) => {
    const field = withGaps(frame, range);
    const last = field.values.at(-1);
    return {
      name: grafana.getFieldDisplayName(field, frame, data),
      colour: look({ text: "", ...grafana.getFieldSeriesColor(field, theme) }).colour,
      values: field.values.filter(Number.isFinite),
      now: Number.isFinite(last) ? look(field.display(last)) : null,
    };
  });
  return { series: lines };
}

const PANELS = {
  stat: { show: showStat, colourMode: "thresholds" },
  "state-timeline": { show: showTimeline, colourMode: "continuous-GrYlRd" },
  timeseries: { show: showGraph, colourMode: "palette-classic" },
};

async function show({ panel, answers }, range) {
  const { defaults } = panel.fieldConfig;
  if (!defaults.unit?.match(/^(pre|suf)fix:/) && defaults.unit) {
    const known = defaults.unit in grafana.getValueFormatterIndex();
    if (!known) throw new Error(`Grafana has no unit ${defaults.unit}`);
  }
  defaults.color ??= { mode: PANELS[panel.type].colourMode };
  const frames = answers.flatMap((answer) => toFrames(answer, range.step));
  const data = await lastValueFrom(grafana.transformDataFrame(panel.transformations ?? [], frames));
  const given = { data, fieldConfig: panel.fieldConfig, replaceVariables, theme };
  return [panel.title, PANELS[panel.type].show(panel, grafana.applyFieldOverrides(given), range)];
}

const { panels, range } = JSON.parse(fs.readFileSync(0, "utf8"));
Promise.all(panels.map((panel) => show(panel, range))).then((shown) =>
  console.log(JSON.stringify(Object.fromEntries(shown))),
);
