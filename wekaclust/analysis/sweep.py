"""One scheme run with many settings of its options."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import NamedTuple

from wekaclust.analysis.indices import EXTERNAL, INTERNAL, measure
from wekaclust.analysis.variations import MOST_RUNS, values_by_flag, with_option
from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.evaluation.modes import Run
from wekaclust.fitting.base import Clusterer
from wekaclust.parallel import map_in_order
from wekaclust.progress import note, track

MEASURES = (*INTERNAL, "log_likelihood", "incorrect", *EXTERNAL)
_LOWER_IS_BETTER = ("sse", "davies_bouldin", "incorrect")


class SweepRun(NamedTuple):
    """One combination of settings and, once it has been carried out, its figures."""

    settings: dict[str, str]  # each varied flag, without its dash, and its value as typed
    scheme: Clusterer
    clusters: int | None = None  # how many have rows; None if the run was refused
    unclustered: int | None = None
    measures: dict[str, float | None] = dict.fromkeys(MEASURES)
    is_sampled: bool = False  # whether its silhouette is that of a sample


def plan(scheme: Clusterer, variations: Iterable[str]) -> list[SweepRun]:
    """A run, still without figures, for each combination of the values that the `--vary` texts list."""
    values = values_by_flag(variations)
    count = math.prod(map(len, values.values()))
    if count > MOST_RUNS:
        raise OptionError(f"that is {count:,} runs; a sweep may have at most {MOST_RUNS:,}.")
    runs = []
    for combination in product(*values.values()):
        settings = dict(zip(values, combination, strict=True))
        varied = scheme
        for flag, text in settings.items():
            varied = with_option(varied, flag, text)
        runs.append(SweepRun(settings, varied))
    return runs


def carry_out(trials: Sequence[SweepRun], run: Callable[[Clusterer], Run]) -> list[SweepRun]:
    """The runs with their figures. One that the data does not allow stays without, unless no run succeeds."""
    refusals: dict[str, DataError] = {}

    def attempt(planned: SweepRun) -> SweepRun:
        try:
            return _with_figures(planned, run(planned.scheme))
        except DataError as refusal:
            settings = " ".join(f"{flag}={value}" for flag, value in planned.settings.items())
            refusals[settings] = refusal
            return planned

    outcomes = map_in_order(attempt, trials)
    done = [next(outcomes) for _ in track(trials, "Sweep")]
    # Threads record the refusals in any order, so they are sorted to give the same messages every time.
    if all(each.clusters is None for each in done):
        raise refusals[min(refusals)]
    for settings, refusal in sorted(refusals.items()):
        note(f"{settings} has no result: {refusal}")
    return done


def _with_figures(planned: SweepRun, result: Run) -> SweepRun:
    metrics = measure(result)
    evaluation = result.evaluation
    figures = metrics.indices | {
        "log_likelihood": evaluation.log_likelihood if metrics.rows else None,
        "incorrect": evaluation.classes.incorrect if evaluation.classes else None,
    }
    return planned._replace(
        clusters=len(metrics.clusters),
        unclustered=evaluation.unclustered,
        measures={name: figures[name] for name in MEASURES},
        is_sampled=metrics.is_sampled,
    )


def check_measure(name: str, scheme: Clusterer, has_class: bool) -> str:
    """The measure that `--best` names, as `MEASURES` spells it. One that these runs cannot have is refused."""
    wanted = name.lower().replace("-", "_")
    if wanted not in MEASURES:
        hint = suggestion(wanted, MEASURES) or f" Choose from {', '.join(MEASURES)}."
        raise OptionError(f"--best {shown(name)} is not a measure.{hint}")
    if wanted in ("incorrect", *EXTERNAL) and not has_class:
        raise OptionError(f"--best {wanted} compares with a class. Name one with -c.")
    if wanted == "log_likelihood" and not scheme.has_density:
        raise OptionError(f"--best log_likelihood needs a mixture, and {scheme.name} is none.")
    return wanted


def best_trial(trials: Sequence[SweepRun], name: str) -> SweepRun:
    """The first run that is best by this measure. Figures that differ only by rounding count as equal."""
    scored = []
    for each in trials:
        value = each.measures[name]
        if value is not None:
            scored.append((value, each))
    if not scored:
        raise DataError(f"no run has a {name}, so none is best. It needs at least two clusters.")
    values = [value for value, _ in scored]
    best = min(values) if name in _LOWER_IS_BETTER else max(values)
    return next(each for value, each in scored if math.isclose(value, best, rel_tol=1e-12))
