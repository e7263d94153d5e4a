"""The headline ratios, kept from run to run and drawn as a bar chart."""

import math
from html import escape

import msgspec

from benchmarks.harness.report import times
from benchmarks.harness.work import WORK

_SAVED = WORK / "ratios.json"
_ROW, _TOP, _LABELS, _BARS = 26, 56, 440, 320  # pixels
_STYLE = """
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
line { stroke: #d0d7de } line.even { stroke: #57606a }
.ground { fill: #fff } .ahead { fill: #2563eb } .behind { fill: #c2410c } .quiet { fill: #57606a }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } line { stroke: #30363d } line.even { stroke: #9198a1 }
  .ground { fill: #0d1117 } .ahead { fill: #58a6ff } .behind { fill: #f0883e } .quiet { fill: #9198a1 }
}"""


class Ratio(msgspec.Struct):
    """How many times faster, or smaller, Orbweb is than the peer."""

    work: str
    peer: str
    value: float


def save_ratios(benchmark: str, ratios: list[Ratio]) -> None:
    """Replace what the chart shows for this benchmark."""
    _SAVED.write_bytes(msgspec.json.encode(_load() | {benchmark: ratios}))


def saved_ratios() -> list[Ratio]:
    return [ratio for _, ratios in sorted(_load().items()) for ratio in ratios]


def _load() -> dict[str, list[Ratio]]:
    return msgspec.json.decode(_SAVED.read_bytes(), type=dict[str, list[Ratio]]) if _SAVED.exists() else {}


def draw_chart(ratios: list[Ratio]) -> str:
    """Bars on a logarithmic scale: right of 1x where Orbweb is ahead, and left where it is behind."""
    low = math.floor(math.log2(min(1, *(ratio.value for ratio in ratios))))
    high = math.ceil(math.log2(max(2, *(ratio.value for ratio in ratios))))

    def x(value: float) -> float:
        return round(_LABELS + (math.log2(value) - low) / (high - low) * _BARS, 1)

    width, height = _LABELS + _BARS + 60, _TOP + _ROW * len(ratios) + 12
    shapes = [
        f'<rect class="ground" width="{width}" height="{height}"/>',
        '<text x="12" y="22" style="font-weight: 600">How many times faster, or smaller, Orbweb is</text>',
    ]
    for tick in (2.0**power for power in range(low, high + 1)):
        kind = "even" if tick == 1 else "grid"
        shapes += [
            f'<line class="{kind}" x1="{x(tick)}" x2="{x(tick)}" y1="{_TOP - 4}" y2="{height - 12}"/>',
            f'<text class="quiet" x="{x(tick)}" y="{_TOP - 10}" text-anchor="middle">{tick:g}x</text>',
        ]
    for row, ratio in enumerate(ratios):
        y = _TOP + _ROW * row
        left, right = sorted((x(1), x(ratio.value)))
        kind = "ahead" if ratio.value >= 1 else "behind"
        shapes += [
            f'<text x="12" y="{y + 17}">{escape(ratio.work)}'
            f' <tspan class="quiet">vs {escape(ratio.peer)}</tspan></text>',
            f'<rect class="{kind}" x="{left}" y="{y + 4}" width="{right - left:.1f}" height="17" rx="2"/>',
            f'<text x="{right + 6}" y="{y + 17}">{times(ratio.value)}</text>',
        ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">',
            f"<title>Orbweb beside its peers</title><style>{_STYLE}</style>",
            *shapes,
            "</svg>\n",
        ]
    )
