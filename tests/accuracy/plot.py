"""Draws the model's cycles against the measured ones, as SVG."""

from dataclasses import dataclass
from math import log10

LEFT, TOP, SIDE = 70, 20, 440
LEAST, MOST = 2, 7  # powers of ten
# Colours that colour-blind readers can tell apart (Okabe and Ito), each with its own shape.
MARKS = [
    ("#d55e00", "m0-4.5l4 7.5h-8z"),
    ("#0072b2", "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"),
    ("#888888", "m-2.5-2.5l5 5m0-5l-5 5"),
]


@dataclass
class Score:
    name: str
    measured: int
    modelled: int
    distance: float  # the share of warp-cycles that the model puts in another state than the GPU does
    miscounted: bool

    @property
    def error(self) -> float:
        return self.modelled / self.measured - 1


def place(measured: float, modelled: float) -> tuple[float, float]:
    scale = SIDE / (MOST - LEAST)
    return LEFT + (log10(measured) - LEAST) * scale, TOP + SIDE - (log10(modelled) - LEAST) * scale


def text(x: float, y: float, words: str, more: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{words}</text>'


def mark(x: float, y: float, index: int) -> str:
    colour, shape = MARKS[index % len(MARKS)]
    return f'<path d="M{x:.1f} {y:.1f}{shape}" fill="none" stroke="{colour}" stroke-width="1.3"/>'


def axes() -> list[str]:
    parts = []
    for power in range(LEAST, MOST + 1):
        x, y = place(10**power, 10**power)
        label = f'10<tspan dy="-6" font-size="10">{power}</tspan>'
        parts.append(f'<path d="M{x:.0f} {TOP}v{SIDE}M{LEFT} {y:.0f}h{SIDE}" stroke="#dddddd"/>')
        parts += [text(x, TOP + SIDE + 20, label), text(LEFT - 20, y + 5, label)]
    parts.append(f'<path d="M{LEFT} {TOP + SIDE}l{SIDE} -{SIDE}" stroke="#333333" stroke-width="0.7"/>')
    parts.append(text(LEFT + SIDE / 2, TOP + SIDE + 44, "cycles measured on an H100"))
    parts.append(text(-TOP - SIDE / 2, 20, "cycles in the model", 'text-anchor="middle" transform="rotate(-90)"'))
    return parts


def plot(sets: dict[str, list[Score]]) -> str:
    parts = axes()
    for index, (name, scores) in reversed(list(enumerate(sets.items()))):
        parts += [mark(*place(each.measured, each.modelled), index) for each in scores]
        parts.append(mark(LEFT + 20, TOP + 20 + 20 * index, index))
        parts.append(text(LEFT + 32, TOP + 25 + 20 * index, f"{name}, {len(scores)} launches", 'text-anchor="start"'))
    width, height = LEFT + SIDE + 30, TOP + SIDE + 56
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="14">'
    return "\n".join([head, f'<rect width="{width}" height="{height}" fill="white"/>', *parts, "</svg>\n"])
