"""Draws the CSV of `crossfoot-bench --csv` as an SVG: our time beside each baseline's."""

import argparse
import csv
import re
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt

# The background is transparent, and each of these stands out from white and from GitHub's dark.
OURS, BASELINE, TEXT = "#2f81f7", "#8c959f", "#737d88"

STYLE = {
    "svg.fonttype": "none",  # Text stays text, which is far smaller than its outlines.
    "svg.hashsalt": "crossfoot",  # The same times give the same bytes.
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "text.color": TEXT,
    "text.parse_math": False,
}

WIDTH_INCHES, CASE_INCHES = 9.0, 0.36
# In lengths of the longer bar, from where the bars start: room for names, and for labels.
LEFT, RIGHT = -0.85, 2.1


class Case(NamedTuple):
    name: str
    ms: float
    baseline_ms: float
    baseline: str


def read_cases(path: Path, wanted: str) -> list[Case]:
    with path.open(newline="") as file:
        cases = [
            Case(row["case"], float(row["ms"]), float(row["baseline_ms"]), row["baseline"])
            for row in csv.DictReader(file, restval="")
            if re.search(wanted, row["case"])
        ]
    if not cases:
        raise ValueError("there is no case to draw")
    for case in cases:
        if not (case.ms > 0 and case.baseline_ms > 0):
            raise ValueError(f"{case.name} has a time that is not positive")
    return cases


def label(ms: float) -> str:
    return f"{ms:.0f} ms" if ms >= 99.95 else f"{ms:#.3g} ms"


def draw(cases: list[Case], title: str, path: Path) -> None:
    """Times differ a thousandfold among cases, so each pair is scaled to its longer bar."""
    heading_rows = 2 if title else 1
    figure = plt.figure(figsize=(WIDTH_INCHES, CASE_INCHES * (len(cases) + heading_rows)))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(LEFT, RIGHT), ylim=(len(cases) - 0.5, -heading_rows - 0.5))
    axes.set_axis_off()
    if title:
        axes.text(0, -1.8, title, size=11, weight="bold")
    axes.text(0, -0.9, "Shorter is faster. Each pair of bars has its own scale.")

    def bar(y: float, length: float, color: str, text: str, text_color: str) -> None:
        axes.barh(y, length, height=0.34, color=color, clip_on=False)
        axes.text(length + 0.02, y, text, color=text_color, size=8, va="center")

    for row, case in enumerate(cases):
        longer = max(case.ms, case.baseline_ms)
        axes.text(-0.03, row, case.name, ha="right", va="center")
        bar(row - 0.19, case.ms / longer, OURS, f"{label(case.ms)}, crossfoot", OURS)
        theirs = f"{label(case.baseline_ms)}, {case.baseline}"
        bar(row + 0.19, case.baseline_ms / longer, BASELINE, theirs, TEXT)
    figure.savefig(path, format="svg", transparent=True, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("times", type=Path, help="the CSV to read")
    parser.add_argument("chart", type=Path, help="the SVG to write")
    parser.add_argument("--filter", default="", help="draw the cases that match this regex")
    parser.add_argument("--title", default="", help="such as the GPU and the number of rows")
    arguments = parser.parse_args()
    try:
        cases = read_cases(arguments.times, arguments.filter)
    except KeyError as missing:
        parser.error(f"{arguments.times} has no column {missing}")
    except (OSError, ValueError, re.error) as failure:
        parser.error(f"{arguments.times}: {failure}")
    with plt.rc_context(STYLE):
        draw(cases, arguments.title, arguments.chart)


if __name__ == "__main__":
    main()
