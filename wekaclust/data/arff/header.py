"""The ARFF header: `@relation`, the `@attribute` lines and `@data`."""

from collections import Counter
from typing import NamedTuple

from wekaclust.compat.numbers import parse_double
from wekaclust.data import limits
from wekaclust.data.arff.tokens import CLOSE, OPEN, text_of, token_lines
from wekaclust.data.dataset import DATE, NOMINAL, NUMERIC, RELATIONAL, STRING, Attribute
from wekaclust.data.source import Malformed, Source
from wekaclust.errors import DataError, shown, suggestion

DEEPEST_RELATIONAL = 10
_KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, STRING: STRING, DATE: DATE, RELATIONAL: RELATIONAL}
_FULL_WIDTH = {"，": "comma", "｛": "brace", "｝": "brace", "\u3000": "space", "\xa0": "space", "＠": "@"}


class Header(NamedTuple):
    relation: str
    attributes: tuple[Attribute, ...]
    rows_start: int  # the offset just after `@data`


def read_header(source: Source) -> Header:
    relation = None
    # The file's attributes by name, then those inside each relational attribute that is still open.
    levels: list[dict[str, Attribute]] = [{}]
    for offset, tokens in token_lines(source.text, 0, len(source.text)):
        try:
            keyword = text_of(tokens[0]).lower()
            if relation is None:
                relation = _relation_name(keyword, tokens)
            elif keyword == "@attribute":
                _declare(_attribute(tokens[1:]), levels)
            elif keyword == "@end" and len(levels) > 1:
                _end_relational(levels)
            elif keyword == "@data":
                _check_complete(levels)
                keyword_end = source.text.index(tokens[0].encode(), offset) + len(tokens[0])
                return Header(relation, tuple(levels[0].values()), keyword_end)
            else:
                hint = (
                    suggestion(keyword, ("@attribute", "@data"))
                    or full_width_hint(tokens)
                    or " A comment starts with %, and a declaration must fit on one line."
                )
                raise Malformed(f"expected @attribute or @data, not {shown(tokens[0])}.{hint}")
        except Malformed as fault:
            raise source.error(offset, str(fault)) from None
    if relation is None:
        raise DataError(f"{source.name} is empty.")
    raise source.error(len(source.text.rstrip()), "the file ends before its @data line. Is it cut short?")


def full_width_hint(tokens: list[str]) -> str:
    """A sentence for an error if a character only looks like ARFF's punctuation, or else nothing.

    Input methods and web pages put such characters in.
    """
    line = "".join(tokens)
    for character, name in _FULL_WIDTH.items():
        if character in line:
            return f" The line has a full-width or no-break {name} (U+{ord(character):04X}); type a plain one."
    return ""


def weight_in_braces(tokens: list[str]) -> float:
    try:
        if tokens[0] == OPEN and tokens[2] == CLOSE:
            return parse_double(text_of(tokens[1]))
    except (IndexError, ValueError):
        pass
    raise Malformed(f"a weight is one number in braces, such as {{0.5}}, not {shown(' '.join(tokens))}.")


def _relation_name(keyword: str, tokens: list[str]) -> str:
    if keyword != "@relation":
        if keyword.startswith("#"):
            hint = " A comment starts with %, not #."
        else:
            hint = full_width_hint(tokens) or " An ARFF file starts with a line such as: @relation mydata"
        raise Malformed(f"expected @relation, not {shown(tokens[0])}.{hint}")
    if len(tokens) != 2 or tokens[1] in (OPEN, CLOSE):
        raise Malformed("@relation takes one name. Put a name with spaces in quotes.")
    return text_of(tokens[1])


def _declare(attribute: Attribute, levels: list[dict[str, Attribute]]) -> None:
    if attribute.name in levels[-1]:
        raise Malformed(f"the attribute name {shown(attribute.name)} is used twice. Rename one.")
    if len(levels[-1]) == limits.MOST_ATTRIBUTES:
        raise Malformed(f"a file may have at most {limits.MOST_ATTRIBUTES:,} attributes.")
    levels[-1][attribute.name] = attribute
    if attribute.kind == RELATIONAL:
        if len(levels) > DEEPEST_RELATIONAL:
            raise Malformed(f"relational attributes may be nested at most {DEEPEST_RELATIONAL} deep.")
        levels.append({})


def _end_relational(levels: list[dict[str, Attribute]]) -> None:
    """Give the innermost open relational attribute the attributes that were declared inside it."""
    children = tuple(levels.pop().values())
    name = next(reversed(levels[-1]))
    levels[-1][name] = levels[-1][name]._replace(children=children)


def _check_complete(levels: list[dict[str, Attribute]]) -> None:
    if len(levels) > 1:
        name = next(reversed(levels[-2]))
        raise Malformed(f"the relational attribute {shown(name)} has no @end line.")
    if not levels[0]:
        raise Malformed("no @attribute line comes before @data.")


def _attribute(tokens: list[str]) -> Attribute:
    """The attribute that the tokens after `@attribute` declare: a name, a type and perhaps a weight."""
    if len(tokens) < 2 or tokens[0] in (OPEN, CLOSE):
        hint = full_width_hint(tokens)
        raise Malformed(f"@attribute needs a name and a type, or labels in braces, all on one line.{hint}")
    name = text_of(tokens[0])
    rest = tokens[2:]
    if tokens[1] == OPEN:
        if CLOSE not in rest:
            raise Malformed(f"the labels of {shown(name)} need a closing }} on the same line.{full_width_hint(rest)}")
        end = rest.index(CLOSE)
        attribute = Attribute(name, NOMINAL, _labels(name, rest[:end]))
        rest = rest[end + 1 :]
    else:
        kind = _kind(name, tokens)
        if kind != DATE:
            attribute = Attribute(name, kind)
        elif rest and rest[0] != OPEN:
            attribute = _date(name, text_of(rest[0]))
            rest = rest[1:]
        else:
            attribute = _date(name, None)
    if rest and rest[0] == OPEN:
        return attribute._replace(weight=weight_in_braces(rest))
    return attribute


def _kind(name: str, tokens: list[str]) -> str:
    word = tokens[1]
    kind = _KINDS.get(text_of(word).lower())
    if kind is None:
        hint = (
            full_width_hint(tokens)
            or suggestion(word, _KINDS)
            or " Use numeric, string, date or {labels}, and put a name with spaces in quotes."
        )
        raise Malformed(f"{shown(word)} is not a type, after the name {shown(name)}.{hint}")
    return kind


def _labels(name: str, tokens: list[str]) -> tuple[str, ...]:
    if OPEN in tokens:
        raise Malformed(f"the labels of {shown(name)} have a second {{. Put a label with a brace in quotes.")
    labels = tuple(map(text_of, tokens))
    if len(set(labels)) < len(labels):
        repeated, _ = Counter(labels).most_common(1)[0]
        raise Malformed(f"{shown(name)} has the label {shown(repeated)} twice. Put a label with spaces in quotes.")
    return labels


def _date(name: str, pattern: str | None) -> Attribute:
    from wekaclust.compat.dates import ISO_PATTERN, date_format

    if pattern is None:
        pattern = ISO_PATTERN
    try:
        date_format(pattern)
    except ValueError as fault:
        raise Malformed(f"in the date pattern {shown(pattern)} of {shown(name)}, {fault}.") from None
    return Attribute(name, DATE, pattern=pattern)
