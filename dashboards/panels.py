"""The three kinds of panel, each with one look throughout the dashboard."""

from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, prometheus, stat, statetimeline, timeseries
from grafana_foundation_sdk.builders.dashboard import FieldColor, ThresholdsConfig
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model

PROMETHEUS = style.DataSourceRef(type_val="prometheus", uid="prometheus")

Panel = stat.Panel | statetimeline.Panel | timeseries.Panel
Queries = dict[str, str]  # PromQL by legend.
States = dict[int, tuple[str, str]]  # Text and colour by value.


def number(
    title: str,
    description: str,
    queries: Queries,
    *,
    colours: tuple[str, float, str] | None = None,
    unit: str = "short",
) -> stat.Panel:
    """The value as of now. `colours` is (colour below the limit, limit, colour from it on)."""
    panel = (
        stat.Panel()
        .title(title)
        .description(description)
        .datasource(PROMETHEUS)
        # Instant, or a series that has ended would go on showing its last value.
        .targets(_targets(queries, instant=True))
        .unit(unit)
        .span(4)
        .height(3)
        .graph_mode(style.BigValueGraphMode.NONE)
        .color_mode(style.BigValueColorMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
    )
    if colours:
        below, limit, above = colours
        steps = [model.Threshold(None, below), model.Threshold(limit, above)]
        panel.thresholds(ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
        panel.color_mode(style.BigValueColorMode.BACKGROUND)
    return panel


def timeline(
    title: str,
    description: str,
    queries: Queries,
    states: States,
    *,
    otherwise: str = "gray",
    width: int = 12,
    height: int = 7,
) -> statetimeline.Panel:
    """A coloured band for each series. A value not in `states` gets the colour `otherwise`."""
    return (
        statetimeline.Panel()
        .title(title)
        .description(description)
        .datasource(PROMETHEUS)
        .targets(_targets(queries))
        .span(width)
        .height(height)
        .mappings([value_names(states)])
        .color_scheme(FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color(otherwise))
        .fill_opacity(80)
        .per_page(2 * height)  # As many bands as stay readable.
        .legend(common.VizLegendOptions().show_legend(False))
        .tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.SINGLE))
    )


def graph(
    title: str,
    description: str,
    queries: Queries,
    *,
    unit: str = "short",
    steps: bool = False,
    width: int = 8,
) -> timeseries.Panel:
    """A line for each series. `steps` suits whole numbers, which jump."""
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(PROMETHEUS)
        .targets(_targets(queries))
        .unit(unit)
        .min(0)
        .span(width)
        .height(7)
        .line_width(2)
        .fill_opacity(8)
        .show_points(style.VisibilityMode.NEVER)
        .legend(common.VizLegendOptions().show_legend(True).placement(style.LegendPlacement.BOTTOM))
        .tooltip(
            common.VizTooltipOptions()
            .mode(style.TooltipDisplayMode.MULTI)
            .sort(style.SortOrder.DESCENDING)
        )
    )
    if steps:
        # The soft maximum keeps an all-zero graph from being drawn on a scale of 100.
        panel.line_interpolation(style.LineInterpolation.STEP_AFTER).decimals(0).axis_soft_max(4)
    return panel


def value_names(states: States) -> model.ValueMap:
    results = {str(value): model.ValueMappingResult(*look) for value, look in states.items()}
    return model.ValueMap(results)


def _targets(queries: Queries, *, instant: bool = False) -> list[Builder[Dataquery]]:
    targets: list[Builder[Dataquery]] = []
    for ref_id, (legend, expr) in zip(ascii_uppercase, queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(ref_id).expr(expr).legend_format(legend)
        targets.append(query.instant() if instant else query.range())
    return targets
