"""The filters that a Relation line records, such as `iris-weka.filters.unsupervised.attribute.Remove-R5`."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.errors import OptionError, WekaclustError, shown
from wekaclust.filters.base import Filter
from wekaclust.scheme import registry
from wekaclust.scheme.base import END_OF_OPTIONS, Wrapped, options_of, parse_scheme
from wekaclust.scheme.words import join_words
from wekaclust.verify.cleaning import without_spaces
from wekaclust.verify.paste import Paste
from wekaclust.verify.untrusted import refuse_files

_ADVICE = "Give the filtered data with -t."
_MOST_FILTERS = 100
_BEFORE_FILTER = re.compile(r"-(?=weka\.filters\.)")


class Prepared(NamedTuple):
    data: Dataset
    test: Dataset | None
    applied: list[str]  # the filters, with their options
    assumed: list[str]  # the names of those that the data is taken to have been through


def original_name(relation: str) -> str:
    """The name that the data had before any filter."""
    return _BEFORE_FILTER.split(relation)[0]


def _steps(relation: str) -> list[str]:
    """Each filter with its options. A MultiFilter adds nothing, as its members stand before it."""
    _, *steps = _BEFORE_FILTER.split(relation)
    return [step for step in steps if not step.startswith("weka.filters.MultiFilter")]


def parse_step(step: str) -> Filter:
    name, dash, rest = step.partition("-")
    options = _option_words(name, dash + rest, registry.FILTER)
    scheme = parse_scheme([name, *options], registry.FILTER)
    refuse_files(scheme, "Relation", _ADVICE)
    return scheme


def preparations(paste: Paste, data: Dataset, test: Dataset | None) -> Iterator[Prepared]:
    """What the data may have been when it was clustered, the likeliest first.

    A CSV file does not record its filters, so its shape decides how many are still to do. Nor does the line say whether
    the filters spared a class, as they do by default in the Explorer, so both are offered.
    """
    steps = _lacking(_steps(paste.relation), data)
    if len(steps) > _MOST_FILTERS:
        raise OptionError(f"its Relation line names over {_MOST_FILTERS} filters. {_ADVICE}")
    offered: list[Dataset] = []
    misfit = None  # the data after all the filters, to show the differences if nothing has the paste's shape
    failure = None
    for done in range(len(steps) + 1):
        for has_class in (True, False):
            try:
                prepared = _filtered(data, test, steps[:done], steps[done:], has_class)
            except WekaclustError as refusal:
                failure = failure or refusal
                continue
            if not _has_shape(prepared.data, paste):
                if misfit is None and done == 0:
                    misfit = prepared
            elif not any(_is_same(prepared.data, each) for each in offered):
                offered.append(prepared.data)
                yield prepared
        if offered:
            return
    if misfit is None:
        assert failure
        raise failure
    yield misfit


def _lacking(steps: list[str], data: Dataset) -> list[str]:
    """The steps that are left after those which the data's own relation records."""
    recorded = [without_spaces(step) for step in _steps(data.relation)]
    first_steps = [without_spaces(step) for step in steps[: len(recorded)]]
    return steps[len(recorded) :] if recorded == first_steps else steps


def _filtered(data: Dataset, test: Dataset | None, done: list[str], steps: list[str], has_class: bool) -> Prepared:
    """Apply `steps` to data that is taken to have been through `done`. A test set that is as raw gets them too."""
    filters = [parse_step(step) for step in steps]
    is_test_raw = test is not None and test.names == data.names and _lacking(steps, test) == steps
    for each in filters:
        class_column = len(data.attributes) - 1 if has_class else None
        transform, data = each.fit(data, class_column)
        if test is not None and is_test_raw:
            test = transform.apply(test)
    applied = [f"{each.name} {join_words(each.option_words())}".rstrip() for each in filters]
    assumed = [registry.short_name(step.partition("-")[0]) for step in done]
    return Prepared(data, test, applied, assumed)


def _has_shape(data: Dataset, paste: Paste) -> bool:
    width = len(data.without_index().attributes)
    return paste.number("Instances") in (None, len(data)) and paste.number("Attributes") in (None, width)


def _is_same(one: Dataset, other: Dataset) -> bool:
    if one is other:
        return True
    return one.attributes == other.attributes and np.array_equal(one.values, other.values, equal_nan=True)


def _option_words(name: str, joined: str, kind: str) -> list[str]:
    """Split a scheme's options, which Weka joins with nothing between them. A value ends where another flag begins."""
    if name not in registry.SCHEMES[kind]:
        cause = f"its Relation line names {shown(registry.short_name(name))}, which is no {kind} of wekaclust"
        raise OptionError(f"{cause}. {_ADVICE}")
    unused = {option.flag: option for option in options_of(registry.load(name)).values()}
    words: list[str] = []
    while joined:
        fitting = [flag for flag in unused if joined.startswith(flag)]
        if not fitting:
            raise OptionError(f"its Relation line gives {registry.short_name(name)} {shown(joined)}. {_ADVICE}")
        flag = max(fitting, key=len)
        option = unused.pop(flag)
        words.append(flag)
        joined = joined[len(flag) :]
        if isinstance(option, Wrapped) and kind == registry.FILTER:
            inner, _, inner_options = joined.partition(END_OF_OPTIONS)
            return [*words, inner, END_OF_OPTIONS, *_option_words(inner, inner_options, registry.CLUSTERER)]
        if option.placeholder:
            end = _end_of_value(joined, unused)
            words.append(joined[:end])
            joined = joined[end:]
    return words


def _end_of_value(joined: str, flags: Iterable[str]) -> int:
    """Where the next of these flags begins. One after a space belongs to a scheme inside the value."""
    flag_or_end = "|".join([*map(re.escape, flags), "$"])
    following = re.search(rf"(?<=\S)(?:{flag_or_end})", joined)
    return following.start() if following else len(joined)
