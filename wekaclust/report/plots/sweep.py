"""A sweep's elbow and silhouette, against the first option that it varies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wekaclust.analysis.sweep import Trial
from wekaclust.report.metrics_text import TITLES
from wekaclust.report.plots.columns import label_text
from wekaclust.report.plots.palette import COLOURS, colour_of, mark_of
from wekaclust.report.plots.parts import add_legend, add_remark


def draw_sweep(figure: Figure, trials: Sequence[Trial]) -> None:
    """Each setting of the other options has a line. Seeds, and settings too many for that, are dots around the best."""
    varied = [flag for flag in trials[0].settings if len({trial.settings[flag] for trial in trials}) > 1]
    first, *others = varied or trials[0].settings
    apart = [flag for flag in others if flag.rpartition(".")[2] != "S"]
    while len({tuple(trial.settings[flag] for flag in apart) for trial in trials}) > len(COLOURS):
        apart.pop()
    lines: dict[str, list[Trial]] = {}
    for trial in trials:
        lines.setdefault(", ".join(f"-{flag} {trial.settings[flag]}" for flag in apart), []).append(trial)

    figure.set_size_inches(10, 4.2)
    for axes, measure, best in zip(figure.subplots(1, 2), ("sse", "silhouette"), (min, max), strict=True):
        places = _mark_settings(axes, list(dict.fromkeys(trial.settings[first] for trial in trials)))
        entries: list[tuple[Artist, str]] = []
        for number, (name, line) in enumerate(lines.items()):
            found: dict[float, list[float]] = {place: [] for place in sorted(places.values())}
            for trial in line:
                if (value := trial.measures[measure]) is not None:
                    found[places[trial.settings[first]]].append(value)
            colour, bests = colour_of(number), [best(values, default=np.nan) for values in found.values()]
            entries.append((axes.plot(list(found), bests, color=colour, marker=mark_of(number))[0], label_text(name)))
            dots = [(place, value) for place, values in found.items() for value in values]
            axes.plot(*np.reshape(dots, (-1, 2)).T, ".", color=colour, alpha=0.35)
        if all(trial.measures[measure] is None for trial in trials):
            axes.text(0.5, 0.5, "Undefined in every run", ha="center", transform=axes.transAxes)
        axes.set(xlabel=f"-{first}", title=f"{TITLES[measure]} ({'lower' if best is min else 'higher'} is better)")
        axes.grid()
    add_legend(axes, "", entries if apart else [])
    figure.suptitle(trials[0].scheme.name)
    pooled = " and ".join(f"-{flag}" for flag in others if flag not in apart)
    add_remark(
        figure,
        f"Each dot is a run, and a line joins the best over {pooled}." * bool(pooled),
        "The silhouettes are means over a sample of the rows." * any(trial.is_sampled for trial in trials),
    )


def _mark_settings(axes: Axes, texts: list[str]) -> dict[str, float]:
    """Where each setting stands: at its value if all are numbers, or else evenly."""
    try:
        values = np.array(texts, dtype=np.float64)
    except ValueError:
        values = np.full(len(texts), np.nan)
    if not (np.abs(values) < 1e100).all():
        values = np.arange(len(texts), dtype=np.float64)
        axes.set_xticks(values, [label_text(text, 24) for text in texts], rotation=30, ha="right")
    elif not (values % 1).any():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.update_datalim(np.column_stack([values, values]), updatey=False)  # also those without a result
    return dict(zip(texts, values.tolist(), strict=True))
