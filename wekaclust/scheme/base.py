"""`Scheme`: a frozen dataclass whose fields are its options, in the order that Weka prints them."""

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import field, fields
from typing import Any, Self

from wekaclust.errors import OptionError, shown, suggestion
from wekaclust.scheme import registry
from wekaclust.scheme.options import Option
from wekaclust.scheme.words import OptionReader, join_words, split_words

# Nesting is limited because each level doubles the backslashes of the Scheme line.
DEEPEST_NESTING = 12
END_OF_OPTIONS = "--"
_depth = ContextVar("depth", default=0)


class Scheme:
    """The base of every clusterer, filter and distance. It checks the options' values when it is made."""

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            value = getattr(self, name)
            if not declared.accepts(value):
                raise OptionError(f"{self.name}: {declared.refusal(value)}")

    @property
    def name(self) -> str:
        return type(self).__name__

    @property
    def full_name(self) -> str:
        return registry.FULL_NAMES[self.name]

    def as_echoed(self) -> Self:
        """The scheme as Weka would print it, where that is not as it was given."""
        return self

    def option_words(self) -> list[str]:
        """The words of the Scheme line after the name. A wrapped scheme's options come last, after `--`."""
        echoed = self.as_echoed()
        words = []
        wrapped_words = []
        for name, option in options_of(type(self)).items():
            if not option.echoed:
                continue
            value = getattr(echoed, name)
            words += option.words(value)
            if isinstance(option, Wrapped):
                wrapped_words += [END_OF_OPTIONS, *value.option_words()]
        return words + wrapped_words

    def inner_schemes(self) -> Iterator["Scheme"]:
        """The schemes that are values of its own options, such as a distance or a filter."""
        for name in options_of(type(self)):
            value = getattr(self, name)
            values = value if isinstance(value, tuple) else (value,)
            for each in values:
                if isinstance(each, Scheme):
                    yield each

    def files(self) -> tuple[list[str], list[str]]:
        """The files that its options, and those of the schemes inside it, read and write."""
        inputs = []
        outputs = []
        for scheme in self.inner_schemes():
            inner_inputs, inner_outputs = scheme.files()
            inputs += inner_inputs
            outputs += inner_outputs
        return inputs, outputs

    def __str__(self) -> str:
        """The Scheme line. As in Weka, a space follows the name even if no option does."""
        return f"{self.full_name} {join_words(self.option_words())}"


def options_of(scheme_type: Any) -> dict[str, Option]:
    """The declared options, by field name."""
    return {member.name: member.metadata["option"] for member in fields(scheme_type)}


def parse_scheme(scheme: str | Sequence[str], kind: str, other_flags: Sequence[str] = ()) -> Any:
    """Read one string, or separate words of which the first may be such a string.

    `other_flags` are the caller's own, offered too when a flag is mistyped.
    """
    words = [scheme] if isinstance(scheme, str) else list(scheme)
    first = split_words(words[0]) if words else []
    if not first:
        raise OptionError(f"no {kind} is named. `wekaclust schemes` lists them.")
    if _depth.get() >= DEEPEST_NESTING:
        raise OptionError(f"schemes may be nested at most {DEEPEST_NESTING} deep.")
    scheme_type = registry.load(registry.resolve(first[0], kind))
    token = _depth.set(_depth.get() + 1)
    try:
        values = _SchemeReader(scheme_type, first[1:] + words[1:], other_flags).field_values()
    except OptionError as refusal:
        raise OptionError(f"{scheme_type.__name__}: {refusal}") from None
    finally:
        _depth.reset(token)
    return scheme_type(**values)


class _SchemeReader(OptionReader):
    """Reads the words after a scheme's name. The scheme itself checks the values, once it is made."""

    def __init__(self, scheme_type: Any, words: Sequence[str], other_flags: Sequence[str]) -> None:
        declared = options_of(scheme_type)
        super().__init__(declared.values(), words)
        self._scheme_name = scheme_type.__name__
        self._field_names = {option.flag: name for name, option in declared.items()}
        self._other_flags = other_flags
        self._typed: dict[str, str] = {}  # each value's word, by flag

    def field_values(self) -> dict[str, Any]:
        """The values that are given, by the names of their fields."""
        wrapped = next((option for option in self.options.values() if isinstance(option, Wrapped)), None)
        for word in self.other_words():
            if word == END_OF_OPTIONS and wrapped:
                inner = self._typed.get(wrapped.flag, wrapped.default)
                self.store(wrapped, parse_scheme([inner, *self.unread], registry.CLUSTERER, self._other_flags))
            elif word:
                raise self._unknown(word)
        return {self._field_names[flag]: value for flag, value in self.values.items()}

    def describe_value(self, option: Option) -> str:
        return option.expected()

    def read_value(self, option: Option, word: str) -> None:
        if word:  # as in Weka, an empty word asks for the default
            self._typed[option.flag] = word
            self.store(option, option.read(word))

    def _unknown(self, word: str) -> OptionError:
        for flag, inner in self.values.items():
            if not isinstance(inner, Scheme):
                continue
            inner_flags = [option.flag for option in options_of(type(inner)).values()]
            if word not in inner_flags:
                continue
            if isinstance(self.options[flag], Wrapped):
                fix = "Put -- before the wrapped scheme's options."
            else:
                fix = f'Quote the two together: {flag} "{inner.name} {word} ...".'
            return OptionError(f"{word} is an option of {inner.name}. {fix}")
        return OptionError(f"{shown(word)} is not one of its options.{self._hint(word)}")

    def _hint(self, word: str) -> str:
        flags = [*self.options, *self._other_flags]
        for flag in flags:
            number = word[len(flag) :].lstrip("=")
            if word.startswith(flag) and number.isdigit():  # as in -N3 or -N=3
                return f" Did you mean {flag} {number}?"
        return suggestion(word, flags) or f" `wekaclust {self._scheme_name} --help` lists them."


class Nested(Option):
    """A scheme given with its options as one word."""

    placeholder = "SCHEME"

    def __init__(self, flag: str, default: str, summary: str, kind: str) -> None:
        super().__init__(flag, default, summary)
        self.kind = kind

    def read(self, word: str) -> Any:
        return parse_scheme(word, self.kind)

    def accepts(self, value: Any) -> bool:
        return isinstance(value, Scheme) and registry.KINDS[value.full_name] == self.kind

    def expected(self) -> str:
        return f"a {self.kind}"

    def text(self, value: Any) -> str:
        """Weka keeps the space after a filter that has no options, and trims it elsewhere."""
        return str(value) if self.kind == registry.FILTER else str(value).removesuffix(" ")

    def completions(self) -> Sequence[str]:
        return [registry.short_name(name) for name in registry.SCHEMES[self.kind]]

    def as_field(self) -> Any:
        return field(default_factory=lambda: self.read(self.default), metadata={"option": self})


class Wrapped(Nested):
    """A clusterer given by name, whose options follow `--`."""

    placeholder = "CLUSTERER"

    def text(self, value: Any) -> str:
        return value if isinstance(value, str) else value.full_name


class NestedList(Nested):
    """A nested scheme that may be given any number of times."""

    repeatable = True

    def accepts(self, value: Any) -> bool:
        return isinstance(value, tuple) and all(Nested.accepts(self, each) for each in value)

    def words(self, value: Any) -> list[str]:
        words = []
        for scheme in value:
            words += super().words(scheme)
        return words

    def as_field(self) -> Any:
        return field(default_factory=lambda: (self.read(self.default),), metadata={"option": self})


def wrapped_option(default: str) -> Any:
    """Declare `-W`, the clusterer inside a wrapper."""
    return Wrapped("-W", default, "The clusterer. Its own options follow `--`.", registry.CLUSTERER).as_field()


def nested_option(flag: str, default: str, summary: str, kind: str) -> Any:
    """Declare an option whose value is a scheme of one of the registry's kinds."""
    return Nested(flag, default, summary, kind).as_field()
