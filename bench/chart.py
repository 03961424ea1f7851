"""Draws start-up times as an SVG: bars for each benchmark, as long as their share of the reference's time."""
import math
from dataclasses import dataclass
from statistics import geometric_mean
from xml.sax.saxutils import escape

WIDTH = 760
BARS_LEFT = 130
BARS_WIDTH = 520
BAR_PITCH = 13
GROUP_GAP = 12
LEGEND_PITCH = 20
# The picture has no background and cannot ask the page for its theme, so every colour is a mid-tone.
INK = "#737d8a"
REFERENCE, RIVAL, FIRST_RUN, LATER_RUNS = "#9aa3ad", "#d98e32", "#7fb8e6", "#1f7ae0"


@dataclass(frozen=True)
class Bar:
    milliseconds: float
    share: float  # Of the time of the reference, which ran in turn with it.


@dataclass(frozen=True)
class Series:
    name: str
    colour: str
    bars: dict[str, Bar]  # By benchmark.


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{escape(words)}</text>'


def box(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:.1f}" height="{BAR_PITCH - 2}" rx="2" fill="{colour}"/>'


def legend(series: list[Series], top: int) -> list[str]:
    parts = []
    for place, one in enumerate(series):
        x, y = BARS_LEFT + place % 2 * BARS_WIDTH // 2, top + place // 2 * LEGEND_PITCH
        parts += [box(x, y, BAR_PITCH - 2, one.colour), text(x + 17, y + 10, one.name)]
    return parts


def group(name: str, bars: list[tuple[str, float, str]], top: int) -> list[str]:
    """Each bar is a colour, a length and a label."""
    parts = [text(BARS_LEFT - 10, top + len(bars) * BAR_PITCH / 2 + 3, name, 'text-anchor="end" font-weight="bold"')]
    for place, (colour, length, label) in enumerate(bars):
        y = top + place * BAR_PITCH
        parts += [box(BARS_LEFT, y, length, colour), text(BARS_LEFT + length + 5, y + 9.5, label, 'font-size="11"')]
    return parts


def draw(title: str, series: list[Series]) -> str:
    """The first series is the reference. Only it shows times, as the others may have met a busier machine."""
    scale = BARS_WIDTH / max(bar.share for one in series for bar in one.bars.values())
    means = [(one.colour, geometric_mean(bar.share for bar in one.bars.values())) for one in series]
    groups = [("geometric mean", [(colour, mean * scale, f"{mean:.2f}x") for colour, mean in means])]
    for name, reference in series[0].bars.items():
        rest = [(one.colour, one.bars[name].share * scale, f"{one.bars[name].share:.2f}x") for one in series[1:]]
        groups.append((name, [(series[0].colour, scale, f"{reference.milliseconds:,.0f} ms"), *rest]))

    parts = [text(BARS_LEFT, 20, title, 'font-size="15" font-weight="bold"'), *legend(series, 34)]
    top = 34 + math.ceil(len(series) / 2) * LEGEND_PITCH + GROUP_GAP
    for name, drawn in groups:
        parts += group(name, drawn, top)
        top += len(series) * BAR_PITCH + GROUP_GAP
    opening = (f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" height="{top}" '
               f'viewBox="-16 0 {WIDTH} {top}" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">')
    return "\n".join([opening, f"<title>{escape(title)}</title>", *parts, "</svg>\n"])
