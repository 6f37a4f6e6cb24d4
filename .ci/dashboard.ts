// The type that check-dashboard holds dashboards/kafkasim.json to.
import type * as grafana from "@grafana/schema";
import type * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as timeline from "@grafana/schema/dist/esm/raw/composable/statetimeline/panelcfg/x/StateTimelinePanelCfg_types.gen";
import type * as series from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

// JSON holds an enum's values, where the schema names its members.
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

// The schema leaves a panel's options open. This ties them to the panel's type.
type Panel<Type, Options, Custom> = Omit<grafana.Panel, "type" | "options" | "fieldConfig"> & {
  type: Type;
  options: Options;
  fieldConfig: Omit<grafana.FieldConfigSource, "defaults"> & {
    defaults: Omit<grafana.FieldConfig, "custom"> & { custom?: Custom };
  };
};

// The Prometheus data source reads these, and the schema leaves them to it.
type Annotation = grafana.AnnotationQuery & {
  expr: string;
  titleFormat: string;
  textFormat: string;
  tagKeys: string;
};

type KafkasimDashboard = Omit<grafana.Dashboard, "panels" | "annotations"> & {
  annotations: { list: Annotation[] };
  panels: (
    | grafana.RowPanel
    | Panel<"stat", stat.Options, never>
    | Panel<"state-timeline", timeline.Options, timeline.FieldConfig>
    | Panel<"timeseries", series.Options, series.FieldConfig>
  )[];
};
