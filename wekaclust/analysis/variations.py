"""`--vary`: the values that it lists, and a scheme with one option set to such a value."""

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from wekaclust.errors import OptionError, shown, suggestion
from wekaclust.fitting.base import Clusterer
from wekaclust.scheme.base import Scheme, options_of
from wekaclust.scheme.options import Option

MOST_RUNS = 100_000
_SWITCH_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_NUMBER = r"[+-]?(?:[0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?"


def values_by_flag(variations: Iterable[str]) -> dict[str, list[str]]:
    """Each flag, without its dash, and its values, from texts like `N=2..10`, `E=0.1..0.5:0.1` or `L=SINGLE,WARD`."""
    values: dict[str, list[str]] = {}
    for variation in variations:
        flag, _, text = variation.partition("=")
        if not text:
            raise OptionError(f"--vary takes a flag and its values, such as N=2..10 or S=1,5, not {shown(variation)}.")
        own_values = values.setdefault(flag.removeprefix("-"), [])
        for item in _items(text):
            own_values += _expanded(item)
    if not values or not all(values.values()):
        raise OptionError("sweep needs something to vary, such as --vary N=2..10.")
    return values


def with_option(scheme: Clusterer, flag: str, text: str) -> Clusterer:
    """A copy of the scheme with this value for a flag such as `N`, or `W.N` for that of the scheme under -W."""
    changed: Clusterer | None = _changed(scheme, flag.split("."), text)
    if changed is None:
        schemes = (scheme, *scheme.inner_schemes())
        known = [option.flag[1:] for each in schemes for option in options_of(type(each)).values()]
        raise OptionError(f"--vary: {scheme.name} has no option -{flag}.{suggestion(flag, known)}")
    return changed


def _items(text: str) -> list[str]:
    if re.search(r"\s-", text):  # a nested scheme with options, whose own ranges may have commas
        return [text]
    return [item.strip() for item in text.split(",") if item.strip()]


def _expanded(item: str) -> list[str]:
    """The values of a range, or the item itself if it is none. Decimal steps keep 0.1 + 0.2 at 0.3."""
    if ".." not in item:
        return [item]
    match = re.fullmatch(rf"(?P<first>{_NUMBER})\.\.(?P<last>{_NUMBER})(?::(?P<step>{_NUMBER}))?", item)
    if not match:
        raise OptionError(f"--vary: {shown(item)} is not a range such as 2..10 or 0.1..0.5:0.1.")
    first = Decimal(match["first"])
    last = Decimal(match["last"])
    step = Decimal(match["step"] or 1)
    if not match["step"] and (first != int(first) or last != int(last)):
        raise OptionError(f"--vary: the range {item} needs a step, as in {item}:0.1.")
    if step <= 0 or last < first or (last - first) / step >= MOST_RUNS:
        raise OptionError(f"--vary: the range {item} must rise, in at most {MOST_RUNS:,} steps above 0.")
    count = int((last - first) / step) + 1
    return [f"{first + step * number:f}" for number in range(count)]


def _changed(scheme: Any, path: list[str], text: str) -> Any:
    """The scheme with the option at this path of flags set, or None if there is no such option.

    The scheme's own option comes first, then one of a wrapped clusterer, then one of any scheme inside it.
    """
    options = options_of(type(scheme))
    for field, option in options.items():
        if option.flag != f"-{path[0]}":
            continue
        if len(path) == 1:
            return replace(scheme, **{field: _value(option, text)})
        return _changed_inside(scheme, field, path[1:], text)
    clusterers_first = sorted(options, key=lambda field: not isinstance(getattr(scheme, field), Clusterer))
    for field in clusterers_first:
        changed = _changed_inside(scheme, field, path, text)
        if changed is not None:
            return changed
    return None


def _changed_inside(scheme: Any, field: str, path: list[str], text: str) -> Any:
    """As `_changed`, for an option of the scheme that this field holds."""
    inner = getattr(scheme, field)
    if not isinstance(inner, Scheme):
        return None
    changed = _changed(inner, path, text)
    return None if changed is None else replace(scheme, **{field: changed})


def _value(option: Option, text: str) -> Any:
    if option.placeholder:
        value = option.read(text)
        return (value,) if option.repeatable else value
    if text.lower() not in _SWITCH_WORDS:
        raise OptionError(f"--vary: {option.flag} is a switch, so its values are on and off, not {shown(text)}.")
    return _SWITCH_WORDS[text.lower()]
