"""A drill's worst case over time, in SVG: its partitions above, and its consumers' pause below."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from kafkasim.lab.drills.markup import tag
from kafkasim.observe.report import Data
from kafkasim.spec.reading.units import round_up

_WIDTH, _LEFT, _RIGHT = 860, 48, 836
_PLOT, _PANEL = 64, 96  # Heights: of the plot alone, and with its key.
_KEY_WIDTH = 190
_PANELS = (
    {
        "unwritable": "— partitions unwritable",
        "under_replicated": "- - partitions short of a replica",
    },
    {"pause": "— consumers' pause, s"},
)


def chart(series: Data, drill: str) -> Element:
    end, bottom = series["at"][-1], _PANEL * len(_PANELS)
    parts = [tag("title", f"The worst case of {drill} over time. The fault is shaded.")]
    for number, keys in enumerate(_PANELS, 1):
        parts += _panel(series, keys, _PANEL * number)
    for at in range(0, end + 1, round_up(end / 8)):
        parts.append(tag("text", f"{at:,} s", x=_x(at, end), y=bottom + 16, text_anchor="middle"))
    parts.append(tag("text", "shaded: the drill's fault", x=_RIGHT, y=24, text_anchor="end"))
    return tag("svg", *parts, viewBox=f"0 0 {_WIDTH} {bottom + 22}", role="img")


def _panel(series: Data, keys: dict[str, str], bottom: int) -> Iterator[Element]:
    end, top = series["at"][-1], bottom - _PLOT
    most = round_up(max(max(series[name]) for name in keys))
    for since, until in series["faults"]:
        x, width = _x(since, end), round(_x(until, end) - _x(since, end), 1)
        yield tag("rect", x=x, y=top, width=width, height=_PLOT, class_="fault")
    for value, y in ((0, bottom), (most, top)):
        yield tag("line", x1=_LEFT, x2=_RIGHT, y1=y, y2=y, class_="axis")
        yield tag("text", f"{value:,}", x=_LEFT - 6, y=y + 4, text_anchor="end")
    for place, (name, label) in enumerate(keys.items()):
        yield tag("text", label, x=_LEFT + place * _KEY_WIDTH, y=top - 8, class_=f"key {name}")
        values = zip(series["at"], series[name], strict=True)
        points = (f"{_x(at, end)},{bottom - _PLOT * value / most:.1f}" for at, value in values)
        yield tag("polyline", points=" ".join(points), class_=name)


def _x(at: float, end: float) -> float:
    return round(_LEFT + (_RIGHT - _LEFT) * at / end, 1)
