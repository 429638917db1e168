"""The filters that a Relation line records, such as `iris-weka.filters.unsupervised.attribute.Remove-R5`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wekaclust.data.dataset import Dataset
from wekaclust.errors import OptionError, WekaclustError, shown
from wekaclust.filters.base import Filter
from wekaclust.scheme import registry
from wekaclust.scheme.base import END_OF_OPTIONS, Wrapped, options_of, parse_scheme
from wekaclust.scheme.words import join_words
from wekaclust.verify.paste import Paste
from wekaclust.verify.untrusted import refuse_files

_ADVICE = "Give the filtered data with -t."
_MOST_FILTERS = 100


class Prepared(NamedTuple):
    data: Dataset
    test: Dataset | None
    applied: list[str]  # the filters, with their options
    assumed: list[str]  # the names of those that the data is taken to have been through


def split_relation(relation: str) -> tuple[str, list[str]]:
    """The first name, and each filter with its options. A MultiFilter adds nothing, as its members stand before it."""
    name, *steps = re.split(r"-(?=weka\.filters\.)", relation)
    return name, [step for step in steps if not step.startswith("weka.filters.MultiFilter")]


def parse_step(step: str) -> Filter:
    name, dash, glued = step.partition("-")
    scheme = parse_scheme([name, *_unglued(name, dash + glued, registry.FILTER)], registry.FILTER)
    refuse_files(scheme, "Relation", _ADVICE)
    return scheme


def preparations(paste: Paste, data: Dataset, test: Dataset | None) -> Iterator[Prepared]:
    """What the data may have been when it was clustered, the likeliest first.

    A CSV file does not record its filters, so its shape decides how many are still to do. Nor does the line say whether
    the filters spared a class, as they do by default in the Explorer, so both are offered.
    """
    steps = _lacking(split_relation(paste.relation)[1], data)
    if len(steps) > _MOST_FILTERS:
        raise OptionError(f"its Relation line names over {_MOST_FILTERS} filters. {_ADVICE}")
    offered: list[Dataset] = []
    misfit, failure = None, None
    for done in range(len(steps) + 1):
        for has_class in (True, False):
            try:
                prepared = _filtered(data, test, steps[:done], steps[done:], has_class)
            except WekaclustError as refusal:
                failure = failure or refusal
                continue
            if not _has_shape(prepared.data, paste):
                misfit = misfit or (None if done else prepared)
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
    own = split_relation(data.relation)[1]
    is_start = ["".join(each.split()) for each in own] == ["".join(each.split()) for each in steps[: len(own)]]
    return steps[len(own) :] if is_start else steps


def _filtered(data: Dataset, test: Dataset | None, done: list[str], steps: list[str], has_class: bool) -> Prepared:
    filters = [parse_step(step) for step in steps]
    is_test_raw = test is not None and test.names == data.names and _lacking(steps, test) == steps
    for each in filters:
        transform, data = each.fit(data, len(data.attributes) - 1 if has_class else None)
        test = transform.apply(test) if test is not None and is_test_raw else test
    applied = [f"{each.name} {join_words(each.option_words())}".rstrip() for each in filters]
    return Prepared(data, test, applied, [registry.short_name(step.partition("-")[0]) for step in done])


def _has_shape(data: Dataset, paste: Paste) -> bool:
    width = len(data.without_index().attributes)
    return paste.number("Instances") in (None, len(data)) and paste.number("Attributes") in (None, width)


def _is_same(one: Dataset, other: Dataset) -> bool:
    return one is other or (
        one.attributes == other.attributes and np.array_equal(one.values, other.values, equal_nan=True)
    )


def _unglued(name: str, glued: str, kind: str) -> list[str]:
    """Weka joins a filter's words with nothing between them, so a value ends where another of its flags begins."""
    if name not in registry.SCHEMES[kind]:
        cause = f"its Relation line names {shown(registry.short_name(name))}, which is no {kind} of wekaclust"
        raise OptionError(f"{cause}. {_ADVICE}")
    unused = {option.flag: option for option in options_of(registry.load(name)).values()}
    words: list[str] = []
    while glued:
        if not (flag := max(filter(glued.startswith, unused), key=len, default="")):
            raise OptionError(f"its Relation line gives {registry.short_name(name)} {shown(glued)}. {_ADVICE}")
        option, glued = unused.pop(flag), glued[len(flag) :]
        words.append(flag)
        if isinstance(option, Wrapped) and kind == registry.FILTER:
            inner, _, glued = glued.partition(END_OF_OPTIONS)
            return [*words, inner, END_OF_OPTIONS, *_unglued(inner, glued, registry.CLUSTERER)]
        if option.placeholder:
            # A flag after a space belongs to a scheme inside the value.
            following = re.search(rf"(?<=\S)(?:{'|'.join([*map(re.escape, unused), '$'])})", glued)
            end = following.start() if following else len(glued)
            words.append(glued[:end])
            glued = glued[end:]
    return words
