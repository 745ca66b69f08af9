"""A comparison as a Markdown table and as a chart."""

from __future__ import annotations

import platform
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

BEGIN, END = "<!-- Figures, written by test/speed/compare.py -->", "<!-- End of the figures -->"


@dataclass
class Row:
    name: str
    dofs: int
    step_seconds: float
    ratios: list[float | None]  # each peer's time over ours
    thread_gain: float | None
    load_ratio: float


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.1f}x"


@dataclass
class Comparison:
    peers: list[str]
    rows: list[Row]

    def _titles(self) -> list[str]:
        ratios = [f"Against {peer}" for peer in self.peers]
        return ["Model".ljust(24), " Dofs", "µs per step", *ratios, "Two threads", "Loading"]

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
        ratios = map(times, [*row.ratios, row.thread_gain, row.load_ratio])
        step = f"{micro:,.0f}" if micro >= 100 else f"{micro:.1f}"
        return self._format(row.name, f"{row.dofs:,}", step, *ratios)

    def summary(self) -> str:
        def mean(column: tuple[float | None, ...]) -> str:
            found = [ratio for ratio in column if ratio is not None]
            return times(statistics.geometric_mean(found) if found else None)

        columns = zip(*([*row.ratios, None, row.load_ratio] for row in self.rows), strict=True)
        return self._format("Geometric mean", "", "", *map(mean, columns))

    def table(self) -> str:
        return "\n".join([self.heading(), *map(self.line, self.rows), self.summary()])


def chart(comparison: Comparison, path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    rows = sorted(comparison.rows, key=lambda row: row.ratios[0] or 0, reverse=True)
    figure = Figure(figsize=(7.5, 1.3 + 0.36 * len(rows)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(comparison.peers)
    for i, (peer, color) in enumerate(zip(comparison.peers, ["#21738c", "#f29933"], strict=False)):
        found = [(k, ratio) for k, row in enumerate(rows) if (ratio := row.ratios[i])]
        places = [k - 0.4 + (i + 0.5) * height for k, _ in found]
        lengths = [ratio - 1 for _, ratio in found]
        bars = axes.barh(places, lengths, height, left=1, color=color, label=f"Against {peer}")
        axes.bar_label(bars, [times(ratio) for _, ratio in found], padding=3, fontsize=8)

    axes.set_xscale("log")
    ratios = [ratio for row in rows for ratio in row.ratios if ratio]
    ticks = [0.5, 1, 2, 3, 5, 10, 20, 50, 100, 200]
    axes.set_xticks(ticks, [f"{tick}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(min(1, min(ratios) / 1.4), max(1, *ratios) * 1.4)
    axes.set_yticks(range(len(rows)), [row.name for row in rows], parse_math=False)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_title("How many times faster Supple steps one world, on one core", loc="left")
    axes.legend(loc="lower right", frameon=False)
    for side in ["top", "right", "left"]:
        axes.spines[side].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    found = re.search(r"cpu family\s*: (.*)\nmodel\s*: (.*)\nmodel name\s*: (.*)", text)
    processor = f"{found[3]} (family {found[1]}, model {found[2]})" if found else platform.machine()
    vectors = " with AVX-512" if "avx512vl" in text else " with AVX2" if "avx2" in text else ""
    return f"Measured on an {processor}{vectors}, under {platform.system()}."


def replace_section(page: Path, section: str) -> None:
    before, _, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"{page} has lost the comments that mark its figures")
    page.write_text(f"{before}{BEGIN}\n\n{section}\n\n{END}{after}")
