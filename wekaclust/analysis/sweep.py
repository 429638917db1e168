"""One scheme run with many settings of its options."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import product
from typing import Any, NamedTuple

from wekaclust.analysis.indices import EXTERNAL, INTERNAL, measure
from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.evaluation.modes import Run
from wekaclust.fitting.base import Clusterer
from wekaclust.parallel import map_in_order
from wekaclust.progress import note, track
from wekaclust.scheme.base import Scheme, options_of
from wekaclust.scheme.options import Option

MEASURES = (*INTERNAL, "log_likelihood", "incorrect", *EXTERNAL)
MOST_RUNS = 100_000
_LOWER_IS_BETTER = ("sse", "davies_bouldin", "incorrect")
_SWITCH_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_NUMBER = r"[+-]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?"


class Trial(NamedTuple):
    settings: dict[str, str]  # each varied flag, without its dash, and its value as typed
    scheme: Clusterer
    clusters: int | None = None  # that have rows; None if the run was refused
    unclustered: int | None = None
    measures: dict[str, float | None] = dict.fromkeys(MEASURES)
    is_sampled: bool = False  # whether its silhouette is that of a sample


def plan(scheme: Clusterer, variations: Iterable[str]) -> list[Trial]:
    """A trial for each combination of variations such as `N=2..10`, `E=0.1..0.5:0.1` or `L=SINGLE,WARD`."""
    values: dict[str, list[str]] = {}
    for variation in variations:
        name, _, text = variation.partition("=")
        if not text:
            raise OptionError(f"--vary takes a flag and its values, such as N=2..10 or S=1,5, not {shown(variation)}.")
        # A value with a space is a nested scheme, whose own ranges may have commas.
        items = [text] if re.search(r"\s-", text) else filter(None, map(str.strip, text.split(",")))
        values.setdefault(name.removeprefix("-"), []).extend(value for item in items for value in _expanded(item))
    if not values or not all(values.values()):
        raise OptionError("sweep needs something to vary, such as --vary N=2..10.")
    if (count := math.prod(map(len, values.values()))) > MOST_RUNS:
        raise OptionError(f"that is {count:,} runs; a sweep may have at most {MOST_RUNS:,}.")
    trials = []
    for combination in product(*values.values()):
        varied, settings = scheme, dict(zip(values, combination, strict=True))
        for name, text in settings.items():
            varied = _with_option(varied, name, text)
        trials.append(Trial(settings, varied))
    return trials


def carry_out(trials: Sequence[Trial], run: Callable[[Clusterer], Run]) -> list[Trial]:
    """A run that the data does not allow keeps its row, without figures, unless no run succeeds."""
    refusals: dict[str, DataError] = {}

    def attempt(trial: Trial) -> Trial:
        try:
            result = run(trial.scheme)
            metrics, evaluation = measure(result), result.evaluation
        except DataError as refusal:
            refusals[" ".join(f"{name}={value}" for name, value in trial.settings.items())] = refusal
            return trial
        figures = metrics.indices | {
            "log_likelihood": evaluation.log_likelihood if metrics.rows else None,
            "incorrect": evaluation.classes.incorrect if evaluation.classes else None,
        }
        measures = {name: figures[name] for name in MEASURES}
        return Trial(
            trial.settings, trial.scheme, len(metrics.clusters), evaluation.unclustered, measures, metrics.is_sampled
        )

    outcomes = map_in_order(attempt, trials)
    done = [next(outcomes) for _ in track(trials, "Sweep")]
    if all(trial.clusters is None for trial in done):
        raise refusals[min(refusals)]
    for settings, refusal in sorted(refusals.items()):
        note(f"{settings} has no result: {refusal}")
    return done


def check_measure(name: str, scheme: Clusterer, has_class: bool) -> str:
    wanted = name.lower().replace("-", "_")
    if wanted not in MEASURES:
        hint = suggestion(wanted, MEASURES) or f" Choose from {', '.join(MEASURES)}."
        raise OptionError(f"--best {shown(name)} is not a measure.{hint}")
    if wanted in ("incorrect", *EXTERNAL) and not has_class:
        raise OptionError(f"--best {wanted} compares with a class. Name one with -c.")
    if wanted == "log_likelihood" and not scheme.has_density:
        raise OptionError(f"--best log_likelihood needs a mixture, and {scheme.name} is none.")
    return wanted


def best_trial(trials: Sequence[Trial], name: str) -> Trial:
    """The first of the best. Figures that differ only by rounding count as equal."""
    sign = 1 if name in _LOWER_IS_BETTER else -1
    scored = [(sign * value, trial) for trial in trials if (value := trial.measures[name]) is not None]
    if not scored:
        raise DataError(f"no run has a {name}, so none is best. It needs at least two clusters.")
    least = min(score for score, _ in scored)
    return next(trial for score, trial in scored if math.isclose(score, least, rel_tol=1e-12))


def _expanded(item: str) -> list[str]:
    if ".." not in item:
        return [item]
    if not (match := re.fullmatch(rf"({_NUMBER})\.\.({_NUMBER})(?::({_NUMBER}))?", item)):
        raise OptionError(f"--vary: {shown(item)} is not a range such as 2..10 or 0.1..0.5:0.1.")
    first, last, step = (Decimal(text or 1) for text in match.groups())
    if not match[3] and (first != int(first) or last != int(last)):
        raise OptionError(f"--vary: the range {item} needs a step, as in {item}:0.1.")
    if step <= 0 or last < first or (last - first) / step >= MOST_RUNS:
        raise OptionError(f"--vary: the range {item} must rise, in at most {MOST_RUNS:,} steps above 0.")
    return [f"{first + step * number:f}" for number in range(int((last - first) / step) + 1)]


def _with_option(scheme: Any, name: str, text: str) -> Any:
    if (changed := _changed(scheme, name.split("."), text)) is None:
        flags = [
            option.flag[1:] for each in (scheme, *scheme.inner_schemes()) for option in options_of(type(each)).values()
        ]
        raise OptionError(f"--vary: {scheme.name} has no option -{name}.{suggestion(name, flags)}")
    return changed


def _changed(scheme: Any, path: list[str], text: str) -> Any:
    """The scheme's own option comes first, then one of a wrapped clusterer, then one of any scheme inside it."""
    fields = options_of(type(scheme))
    for field, option in fields.items():
        if option.flag == f"-{path[0]}":
            if len(path) == 1:
                return replace(scheme, **{field: _value(option, text)})
            inner = getattr(scheme, field)
            changed = _changed(inner, path[1:], text) if isinstance(inner, Scheme) else None
            return None if changed is None else replace(scheme, **{field: changed})
    nested = [field for field in fields if isinstance(getattr(scheme, field), Scheme)]
    for field in sorted(nested, key=lambda field: not isinstance(getattr(scheme, field), Clusterer)):
        if (changed := _changed(getattr(scheme, field), path, text)) is not None:
            return replace(scheme, **{field: changed})
    return None


def _value(option: Option, text: str) -> Any:
    if option.placeholder:
        return (option.read(text),) if option.repeatable else option.read(text)
    if text.lower() not in _SWITCH_WORDS:
        raise OptionError(f"--vary: {option.flag} is a switch, so its values are on and off, not {shown(text)}.")
    return _SWITCH_WORDS[text.lower()]
