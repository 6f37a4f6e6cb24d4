"""The three kinds of panel, each with one look throughout the dashboard."""

from collections.abc import Mapping
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, prometheus, stat, statetimeline, timeseries
from grafana_foundation_sdk.builders.dashboard import DashboardLink, FieldColor, ThresholdsConfig
from grafana_foundation_sdk.cog.builder import Builder
from grafana_foundation_sdk.cog.variants import Dataquery
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.statetimeline import Options as TimelineOptions

PROMETHEUS = style.DataSourceRef(type_val="prometheus", uid="${datasource}")

Panel = stat.Panel | statetimeline.Panel | timeseries.Panel
Queries = dict[str, str]  # PromQL by legend.
States = dict[int, tuple[str, str]]  # Text and colour by value.
Steps = Mapping[float | None, str]  # The colour from each value on. None is from the lowest.

# Not Grafana's "transparent", which a timeline's fill opacity turns into black.
GREY = "#808080"

# With no series, Grafana gives a tile the colour of its lowest step, which is mostly green.
NO_DATA = model.SpecialValueMap(
    model.DashboardSpecialValueMapOptions(
        model.SpecialValueMatch.NULL_AND_NAN, model.ValueMappingResult("no data", GREY)
    )
)

# An empty answer reaches a panel as one frame with no fields, of which a timeline says "Data does
# not have a time field". This keeps every field and drops such a frame, so that `noValue` shows.
DROP_EMPTY_FRAMES = model.DataTransformerConfig(
    "filterFieldsByName", options={"include": {"pattern": ".*"}}
)

# The least that a graph's axis reaches, by unit. Without it, zeros are drawn on a scale of 100.
AXIS_REACHES = {"short": 4, "s": 0.01, "bytes": 1024, "Bps": 1000}


def number(
    title: str,
    description: str,
    query: str,
    *,
    colours: Steps | None = None,
    names: States | None = None,
    unit: str = "short",
) -> stat.Panel:
    """A tile with the value as of now. One with `colours` passes judgement, by its background."""
    steps = [model.Threshold(*step) for step in (colours or {None: "text"}).items()]
    return (
        stat.Panel()
        .title(title)
        .description(description)
        .datasource(PROMETHEUS)
        # Instant, or a series that has ended would go on showing its last value.
        .targets(_targets({title: query}, instant=True))
        .unit(unit)
        .span(4)
        .height(3)
        .graph_mode(style.BigValueGraphMode.NONE)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .thresholds(ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps))
        .mappings([_value_names(names), NO_DATA] if names else [NO_DATA])
        .color_mode(
            style.BigValueColorMode.BACKGROUND if colours else style.BigValueColorMode.VALUE
        )
    )


def timeline(
    title: str,
    description: str,
    queries: Queries,
    states: States,
    *,
    of: str = "",
    otherwise: tuple[str, str] = ("prefix:state ", GREY),
    width: int = 12,
    height: int = 6,
    per_page: int | None = None,
) -> statetimeline.Panel:
    """A coloured band for each series.

    `of` names what the bands are, if a running simulator can have none. `otherwise` is the unit
    and the colour of a value that is not in `states`. Grafana draws a pager whenever `per_page`
    is set, even for one page, so that is only for tall panels with a band for each partition.
    """
    unit, colour = otherwise
    panel = (
        statetimeline.Panel()
        .title(title)
        .description(description)
        .datasource(PROMETHEUS)
        .targets(_targets(queries))
        .with_transformation(DROP_EMPTY_FRAMES)
        .no_value(f"No {of}, or no data from the simulator" if of else "No data from the simulator")
        .span(width)
        .height(height)
        .mappings([_value_names(states)])
        .unit(unit)
        .color_scheme(_fixed(colour))
        .fill_opacity(80)
        .line_width(1)  # Parts two states of one colour.
        .legend(common.VizLegendOptions().show_legend(False))
        .tooltip(common.VizTooltipOptions().mode(style.TooltipDisplayMode.SINGLE))
    )
    # The builder has no way to unset its default of 20.
    options = panel.build().options
    assert isinstance(options, TimelineOptions)
    options.per_page = per_page
    return panel


def graph(
    title: str,
    description: str,
    queries: Queries,
    *,
    unit: str = "short",
    steps: bool = False,
    harm: bool = False,
    width: int = 8,
) -> timeseries.Panel:
    """A line for each series. `steps` suits whole numbers, which jump.

    Grafana's first line is green. With `harm`, the queries run from yellow to red instead.
    """
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .datasource(PROMETHEUS)
        .targets(_targets(queries))
        .unit(unit)
        .min(0)
        .axis_soft_max(AXIS_REACHES.get(unit, 1))
        .span(width)
        .height(7)
        .line_width(2)
        .fill_opacity(8)
        .show_points(style.VisibilityMode.AUTO)  # A value between two gaps has no line to show it.
        .legend(common.VizLegendOptions().show_legend(True).placement(style.LegendPlacement.BOTTOM))
        .tooltip(
            common.VizTooltipOptions()
            .mode(style.TooltipDisplayMode.MULTI)
            .sort(style.SortOrder.DESCENDING)
        )
    )
    if steps:
        panel.line_interpolation(style.LineInterpolation.STEP_AFTER)
    if steps and unit == "short":
        panel.decimals(0)
    if harm:
        colours = ["purple", "yellow", "orange", "red"][-len(queries) :]
        for ref_id, legend, colour in zip(ascii_uppercase, queries, colours, strict=False):
            scheme = _fixed(colour)
            if "{{" in legend:  # The query can give several lines.
                scheme.mode(model.FieldColorModeId.SHADES)
            panel.override_by_query(ref_id, [model.DynamicConfigValue("color", scheme.build())])
    return panel


def web_view(title: str) -> DashboardLink:
    """A link to the simulator's web view, at the address in the `web` variable."""
    return (
        DashboardLink(title)
        .type(model.DashboardLinkType.LINK)
        .icon("external link")
        .url("${web:raw}")
        .target_blank(True)
    )


def _fixed(colour: str) -> FieldColor:
    return FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color(colour)


def _value_names(states: States) -> model.ValueMap:
    results = {str(value): model.ValueMappingResult(*look) for value, look in states.items()}
    return model.ValueMap(results)


def _targets(queries: Queries, *, instant: bool = False) -> list[Builder[Dataquery]]:
    targets: list[Builder[Dataquery]] = []
    for ref_id, (legend, expr) in zip(ascii_uppercase, queries.items(), strict=False):
        query = prometheus.Dataquery().ref_id(ref_id).expr(expr).legend_format(legend)
        targets.append(query.instant() if instant else query.range())
    return targets
