"""`Scheme`: a frozen dataclass whose fields are its options, in the order that Weka prints them."""

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from dataclasses import field, fields
from typing import Any, Self

from wekaclust.errors import OptionError, shown, suggestion
from wekaclust.scheme import registry
from wekaclust.scheme.options import Option
from wekaclust.scheme.words import join_words, split_words

# Each level doubles the backslashes of the Scheme line.
DEEPEST_NESTING = 12
END_OF_OPTIONS = "--"
_depth = ContextVar("depth", default=0)


class Scheme:
    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            if not declared.accepts(value := getattr(self, name)):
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
        echoed = self.as_echoed()
        values = [(option, getattr(echoed, name)) for name, option in options_of(type(self)).items() if option.echoed]
        words = [word for option, value in values for word in option.words(value)]
        for option, value in values:
            if isinstance(option, Wrapped):
                words += [END_OF_OPTIONS, *value.option_words()]
        return words

    def inner_schemes(self) -> Iterator["Scheme"]:
        for name in options_of(type(self)):
            value = getattr(self, name)
            yield from (each for each in (value if isinstance(value, tuple) else [value]) if isinstance(each, Scheme))

    def files(self) -> tuple[list[str], list[str]]:
        """The files that its options, and those of the schemes inside it, read and write."""
        inner = [scheme.files() for scheme in self.inner_schemes()]
        return [path for inputs, _ in inner for path in inputs], [path for _, outputs in inner for path in outputs]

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
    if not words or not (first := split_words(words[0])):
        raise OptionError(f"no {kind} is named. `wekaclust schemes` lists them.")
    if _depth.get() >= DEEPEST_NESTING:
        raise OptionError(f"schemes may be nested at most {DEEPEST_NESTING} deep.")
    scheme_type = registry.load(registry.resolve(first[0], kind))
    token = _depth.set(_depth.get() + 1)
    try:
        values = _read_options(scheme_type, iter(first[1:] + words[1:]), other_flags)
    except OptionError as refusal:
        raise OptionError(f"{scheme_type.__name__}: {refusal}") from None
    finally:
        _depth.reset(token)
    return scheme_type(**values)


def _read_options(scheme_type: Any, words: Iterator[str], other_flags: Sequence[str]) -> dict[str, Any]:
    by_flag = {option.flag: (name, option) for name, option in options_of(scheme_type).items()}
    wrapped = next(((name, option) for name, option in by_flag.values() if isinstance(option, Wrapped)), None)
    values: dict[str, Any] = {}
    given: dict[str, str] = {}
    for word in words:
        if not word:
            continue
        if word == END_OF_OPTIONS and wrapped:
            inner = given.get(wrapped[0], wrapped[1].default)
            values[wrapped[0]] = parse_scheme([inner, *words], registry.CLUSTERER, other_flags)
            break
        if word not in by_flag:
            raise _unknown(word, scheme_type, values, [*by_flag, *other_flags])
        name, option = by_flag[word]
        if name in values and not option.repeatable:
            raise OptionError(f"{word} is given twice.")
        if not option.placeholder:
            values[name] = True
        elif (value := next(words, None)) is None or value in by_flag:
            raise OptionError(f"{word} needs a value: {option.expected()}.")
        elif value:  # as in Weka, an empty word asks for the default
            given[name] = value
            values[name] = (*values.get(name, ()), option.read(value)) if option.repeatable else option.read(value)
    return values


def _unknown(word: str, scheme_type: Any, values: dict[str, Any], flags: Sequence[str]) -> OptionError:
    for name, inner in values.items():
        if isinstance(inner, Scheme) and any(word == option.flag for option in options_of(type(inner)).values()):
            if isinstance(options_of(scheme_type)[name], Wrapped):
                return OptionError(f"{word} is an option of {inner.name}. Put -- before the wrapped scheme's options.")
            example = f'{options_of(scheme_type)[name].flag} "{inner.name} {word} ..."'
            return OptionError(f"{word} is an option of {inner.name}. Quote the two together: {example}.")
    glued = next((flag for flag in flags if word.startswith(flag) and word[len(flag) :].lstrip("=").isdigit()), None)
    hint = f" Did you mean {glued} {word[len(glued) :].lstrip('=')}?" if glued else suggestion(word, flags)
    hint = hint or f" `wekaclust {scheme_type.__name__} --help` lists them."
    return OptionError(f"{shown(word)} is not one of its options.{hint}")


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
        return [word for each in value for word in Nested.words(self, each)]

    def as_field(self) -> Any:
        return field(default_factory=lambda: (self.read(self.default),), metadata={"option": self})


def wrapped_option(default: str) -> Any:
    return Wrapped("-W", default, "The clusterer. Its own options follow `--`.", registry.CLUSTERER).as_field()


def nested_option(flag: str, default: str, summary: str, kind: str) -> Any:
    return Nested(flag, default, summary, kind).as_field()
