#!/usr/bin/env python3
"""Draws docs/speed.svg from the table of the outside benchmark of docs/performance.md."""

import math
import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
COLORS = {"compute": "#2a6fb0", "draw": "#d2691e"}
LEFT, TOP, ROW, DOUBLING, TICKS = 150, 44, 20, 70, 8


def text(x: float, y: float, content: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{content}</text>'


def main() -> None:
    page = (DOCS / "performance.md").read_text()
    rows = re.findall(r"^\| (compute|draw) (\w+) \| [\d.]+ \| [\d.]+ \| ([\d.]+)x", page, re.MULTILINE)
    rows.sort(key=lambda row: (row[0], -float(row[2])))
    bottom = TOP + ROW * len(rows)
    parts = [text(LEFT, 24, "Speed-up over the fastest other CPU driver (logarithmic)")]
    for tick in range(TICKS):
        x = LEFT + tick * DOUBLING
        parts += [f'<path d="M{x} {TOP - 4}V{bottom}" stroke="#ddd"/>', text(x, bottom + 16, f"{2**tick}x", "middle")]
    for index, (kind, name, ratio) in enumerate(rows):
        y, length = TOP + index * ROW, math.log2(float(ratio)) * DOUBLING
        parts += [text(LEFT - 8, y + 12, f"{kind} {name}", "end"),
                  f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="{ROW - 5}" fill="{COLORS[kind]}"/>',
                  text(LEFT + length + 6, y + 12, f"{ratio}x")]
    size = f'width="{LEFT + TICKS * DOUBLING}" height="{bottom + 28}"'
    (DOCS / "speed.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">\n'
        f'<rect {size} fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n")


if __name__ == "__main__":
    main()
