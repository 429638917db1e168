"""A scheme's options, declared once as dataclass fields. Parsing, checks, the Scheme line and help all read them."""

import math
import re
from collections.abc import Sequence
from dataclasses import field
from numbers import Integral, Real
from typing import Any, TypeVar

from wekaclust.compat.numbers import java_double, parse_double, positional
from wekaclust.errors import OptionError, shown

T = TypeVar("T", bool, int, float, str)
_LEAST_INT = -(2**31)
_GREATEST_INT = 2**31 - 1


class Option:
    """One flag. Subclasses say what follows it."""

    placeholder = ""  # for the value in help; a switch has none
    repeatable = False
    choices: Sequence[str] = ()

    def __init__(self, flag: str, default: Any, summary: str, echoed: bool = True) -> None:
        self.flag = flag
        self.default = default
        self.summary = summary
        self.echoed = echoed  # whether the Scheme line shows it

    def read(self, word: str) -> Any:
        """The value that a word stands for. Whether it is allowed is for `accepts` to say."""
        return word

    def accepts(self, value: Any) -> bool:
        raise NotImplementedError

    def expected(self) -> str:
        """The allowed values, in words that can follow "must be"."""
        raise NotImplementedError

    def text(self, value: Any) -> str:
        return str(value)

    def words(self, value: Any) -> list[str]:
        """What the Scheme line shows."""
        text = self.text(value)
        return [self.flag, text] if text else []

    def default_text(self) -> str:
        return "" if self.default is None else self.text(self.default)

    def completions(self) -> Sequence[str]:
        return self.choices

    def refusal(self, given: Any) -> OptionError:
        return OptionError(f"{self.flag} must be {self.expected()}, not {shown(str(given))}.")

    def as_field(self) -> Any:
        """The dataclass field that declares this option in a scheme."""
        return field(default=self.default, metadata={"option": self})


class Switch(Option):
    def accepts(self, value: Any) -> bool:
        return isinstance(value, bool)

    def expected(self) -> str:
        return "True or False"

    def words(self, value: Any) -> list[str]:
        return [self.flag] if value else []

    def default_text(self) -> str:
        return ""


class Number(Option):
    minimum: float | None = None
    maximum: float | None = None
    above: float | None = None

    def set_bounds(self, minimum: float | None, maximum: float | None, above: float | None = None) -> None:
        self.minimum = minimum
        self.maximum = maximum
        self.above = above

    def accepts(self, value: Any) -> bool:
        return (
            isinstance(value, Real)
            and not math.isnan(value)
            and (self.minimum is None or float(value) >= self.minimum)
            and (self.maximum is None or float(value) <= self.maximum)
            and (self.above is None or float(value) > self.above)
        )

    def bounds(self) -> str:
        """The limits in words that can follow "a number", with a space in front. Empty if there are none."""
        if self.minimum is not None and self.maximum is not None:
            return f" from {positional(self.minimum)} to {positional(self.maximum)}"
        limits = (("of at least", self.minimum), ("above", self.above), ("of at most", self.maximum))
        return " and".join(f" {phrase} {positional(limit)}" for phrase, limit in limits if limit is not None)


class Whole(Number):
    placeholder = "INT"

    def read(self, word: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,20}", word):
            raise self.refusal(word)
        return int(word)

    def accepts(self, value: Any) -> bool:
        return _is_java_int(value) and super().accepts(value)

    def expected(self) -> str:
        return f"a whole number{self.bounds()}"

    def refusal(self, given: Any) -> OptionError:
        if isinstance(given, Integral) and not _is_java_int(given):
            return OptionError(f"{self.flag} must fit in 32 bits ({_LEAST_INT} to {_GREATEST_INT}), not {given}.")
        return super().refusal(given)


class Double(Number):
    placeholder = "REAL"

    def read(self, word: str) -> float:
        try:
            return parse_double(word)
        except ValueError:
            raise self.refusal(word) from None

    def expected(self) -> str:
        return f"a number{self.bounds()}"

    def text(self, value: Any) -> str:
        return java_double(value)


class OptionalDouble(Double):
    """A number that may be absent, and then is not in the Scheme line."""

    def accepts(self, value: Any) -> bool:
        return value is None or super().accepts(value)

    def text(self, value: Any) -> str:
        return "" if value is None else super().text(value)


class Text(Option):
    placeholder = "TEXT"

    def read(self, word: str) -> str:
        for choice in self.choices:
            if choice.lower() == word.lower():
                return choice
        return word

    def accepts(self, value: Any) -> bool:
        return isinstance(value, str) and (not self.choices or value in self.choices)

    def expected(self) -> str:
        return f"one of {', '.join(self.choices)}" if self.choices else "text"


class AttributeRange(Text):
    placeholder = "RANGE"

    def read(self, word: str) -> str:
        parts = [part.strip() for part in word.split(",")]
        return ",".join(part for part in parts if part)


def _is_java_int(value: Any) -> bool:
    return isinstance(value, Integral) and _LEAST_INT <= int(value) <= _GREATEST_INT


def option(
    flag: str,
    default: T,
    summary: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    above: float | None = None,
    choices: Sequence[str] = (),
    placeholder: str = "",
    echoed: bool = True,
) -> T:
    """Declare an option. The type of the default decides what follows the flag."""
    kinds: dict[type, type[Option]] = {bool: Switch, int: Whole, float: Double, str: Text}
    declared = kinds[type(default)](flag, default, summary, echoed)
    if isinstance(declared, Number):
        declared.set_bounds(minimum, maximum, above)
    declared.choices = choices
    if placeholder:
        declared.placeholder = placeholder
    elif choices:
        declared.placeholder = "NAME"
    return declared.as_field()


def optional_number(
    flag: str, summary: str, *, minimum: float | None = None, maximum: float | None = None, above: float | None = None
) -> float | None:
    """Declare a number that is None unless it is given."""
    declared = OptionalDouble(flag, None, summary)
    declared.set_bounds(minimum, maximum, above)
    return declared.as_field()


def range_option(flag: str, default: str, summary: str) -> str:
    """Declare a list of attribute positions, such as `1,3-last`. It is checked when it meets data."""
    return AttributeRange(flag, default, summary).as_field()


def seed_option(default: int) -> int:
    return option("-S", default, "Random seed. The same seed gives the same result; try others to see if it is stable.")


def debug_option(summary: str = "Accepted as in Weka; there is nothing to trace.") -> bool:
    return option("-output-debug-info", False, summary)


def unchecked_option() -> bool:
    summary = "Accept date attributes and row weights even if the scheme would refuse them."
    return option("-do-not-check-capabilities", False, summary)


def slots_option() -> int:
    summary = "Accepted as in Weka, but changes nothing: all cores are used, and the result is that of -num-slots 1."
    return option("-num-slots", 1, summary, minimum=1)
