"""A sweep's elbow and silhouette, against the first option that it varies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wekaclust.analysis.sweep import SweepRun
from wekaclust.report.metrics_text import TITLES
from wekaclust.report.plots.columns import label_text
from wekaclust.report.plots.palette import COLOURS, colour_of, mark_of
from wekaclust.report.plots.parts import add_legend, add_remark


def draw_sweep(figure: Figure, runs: Sequence[SweepRun]) -> None:
    """Each setting of the other options has a line. Seeds, and settings too many for that, are dots around the best."""
    varied = [flag for flag in runs[0].settings if _combinations(runs, [flag]) > 1]
    x_flag, *other_flags = varied or runs[0].settings
    line_flags = [flag for flag in other_flags if not _is_seed(flag)]
    while _combinations(runs, line_flags) > len(COLOURS):
        line_flags.pop()
    lines: dict[str, list[SweepRun]] = {}
    for run in runs:
        name = ", ".join(f"-{flag} {run.settings[flag]}" for flag in line_flags)
        lines.setdefault(name, []).append(run)

    figure.set_size_inches(10, 4.2)
    left, right = figure.subplots(1, 2)
    _draw_measure(left, runs, lines, x_flag, "sse", is_lower_better=True)
    entries = _draw_measure(right, runs, lines, x_flag, "silhouette", is_lower_better=False)
    if line_flags:
        add_legend(right, "", entries)
    figure.suptitle(runs[0].scheme.name)

    remarks = []
    if pooled := [f"-{flag}" for flag in other_flags if flag not in line_flags]:
        remarks.append(f"Each dot is a run, and a line joins the best over {' and '.join(pooled)}.")
    if any(run.is_sampled for run in runs):
        remarks.append("The silhouettes are means over a sample of the rows.")
    add_remark(figure, *remarks)


def _combinations(runs: Sequence[SweepRun], flags: list[str]) -> int:
    """How many different settings of these flags the runs have."""
    return len({tuple(run.settings[flag] for flag in flags) for run in runs})


def _is_seed(flag: str) -> bool:
    return flag == "S" or flag.endswith(".S")


def _draw_measure(
    axes: Axes,
    runs: Sequence[SweepRun],
    lines: dict[str, list[SweepRun]],
    x_flag: str,
    measure: str,
    is_lower_better: bool,
) -> list[tuple[Artist, str]]:
    """Draw one panel, and return the entries for a legend of its lines."""
    settings = list(dict.fromkeys(run.settings[x_flag] for run in runs))
    places = _mark_settings(axes, settings)
    best = min if is_lower_better else max
    entries: list[tuple[Artist, str]] = []
    for number, (name, line_runs) in enumerate(lines.items()):
        values_at: dict[float, list[float]] = {x: [] for x in sorted(places.values())}
        for run in line_runs:
            value = run.measures[measure]
            if value is not None:
                values_at[places[run.settings[x_flag]]].append(value)
        colour = colour_of(number)
        best_values = [best(values, default=np.nan) for values in values_at.values()]
        (line,) = axes.plot(list(values_at), best_values, color=colour, marker=mark_of(number))
        entries.append((line, label_text(name)))
        dots_x = [x for x, values in values_at.items() for _ in values]
        dots_y = [value for values in values_at.values() for value in values]
        axes.plot(dots_x, dots_y, ".", color=colour, alpha=0.35)
    if all(run.measures[measure] is None for run in runs):
        axes.text(0.5, 0.5, "Undefined in every run", ha="center", transform=axes.transAxes)
    better = "lower" if is_lower_better else "higher"
    axes.set(xlabel=f"-{x_flag}", title=f"{TITLES[measure]} ({better} is better)")
    axes.grid()
    return entries


def _mark_settings(axes: Axes, texts: list[str]) -> dict[str, float]:
    """Mark the x axis, and return where each setting stands: at its value if all are numbers, or else evenly."""
    try:
        values = np.array(texts, dtype=np.float64)
    except ValueError:
        values = np.full(len(texts), np.nan)
    are_numbers = (np.abs(values) < 1e100).all()
    if not are_numbers:
        values = np.arange(len(texts), dtype=np.float64)
        axes.set_xticks(values, [label_text(text, 24) for text in texts], rotation=30, ha="right")
    elif (values % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.update_datalim(np.column_stack([values, values]), updatey=False)  # so settings without a result have room
    return dict(zip(texts, values.tolist(), strict=True))
