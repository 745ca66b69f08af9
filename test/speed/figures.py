"""A comparison as a Markdown table and as a chart."""

from __future__ import annotations

import statistics
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Row:
    name: str
    dofs: int
    step_seconds: float
    ratio: float  # the peer's time over ours
    thread_gain: float | None
    load_ratio: float


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x"


@dataclass
class Comparison:
    peer: str
    rows: list[Row]

    def _titles(self) -> list[str]:
        against = f"Against {self.peer}"
        return ["Model".ljust(24), " Dofs", "µs per step", against, "Two threads", "Loading"]

    def _format(self, name: str, *figures: str) -> str:
        first, *widths = map(len, self._titles())
        cells = [figure.rjust(width) for figure, width in zip(figures, widths, strict=True)]
        return "| " + " | ".join([name.replace("|", r"\|").ljust(first), *cells]) + " |"

    def heading(self) -> str:
        first, *others = self._titles()
        rule = self._format("-" * len(first), *("-" * (len(title) - 1) + ":" for title in others))
        return f"{self._format(first, *others)}\n{rule}"

    def line(self, row: Row) -> str:
        micro = 1e6 * row.step_seconds
        ratios = map(times, [row.ratio, row.thread_gain, row.load_ratio])
        step = f"{micro:,.0f}" if micro >= 100 else f"{micro:.1f}"
        return self._format(row.name, f"{row.dofs:,}", step, *ratios)

    def summary(self) -> str:
        step = statistics.geometric_mean(row.ratio for row in self.rows)
        load = statistics.geometric_mean(row.load_ratio for row in self.rows)
        return self._format("Geometric mean", "", "", times(step), "", times(load))


def chart(comparison: Comparison, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = sorted(comparison.rows, key=lambda row: row.ratio, reverse=True)
    ratios = [row.ratio for row in rows]
    figure = Figure(figsize=(7.5, 1.0 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color="#21738c")
    axes.bar_label(bars, [times(ratio) for ratio in ratios], padding=3, fontsize=8)

    axes.set_xscale("log")
    ticks = [0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(min(1, min(ratios) / 1.4), max(1, *ratios) * 1.4)
    axes.set_yticks(range(len(rows)), [row.name for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_title(f"One world on one core: times as fast as {comparison.peer}", loc="left")
    for side in ["top", "right", "left"]:
        axes.spines[side].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
