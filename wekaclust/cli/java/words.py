"""The words after a main class, and the files that they name."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wekaclust.cli.console import write_output
from wekaclust.data.source import text_codec
from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.files import is_stream
from wekaclust.scheme.options import Option, Switch, Text, Whole
from wekaclust.scheme.words import OptionReader

if TYPE_CHECKING:
    from wekaclust.data.dataset import Attribute, Dataset


def file_option(flag: str, summary: str) -> Option:
    return text_option(flag, "FILE", summary)


def text_option(
    flag: str, placeholder: str, summary: str, default: str | None = None, repeatable: bool = False
) -> Option:
    option = Text(flag, default, summary)
    option.placeholder = placeholder
    option.repeatable = repeatable
    return option


def whole_option(
    flag: str, default: int | None, summary: str, minimum: int | None = None, maximum: int | None = None
) -> Option:
    option = Whole(flag, default, summary)
    option.set_bounds(minimum, maximum)
    return option


def switch(flag: str, summary: str) -> Option:
    return Switch(flag, False, summary)


CLASS_OPTION = text_option("-c", "ATTR", "The class: first, last, a number from 1 or a name.")
DECIMALS_OPTION = whole_option("-decimal", 6, "Round the numbers written to this many decimals.", 0, 340)


class _GeneralReader(OptionReader):
    """Reads a main class's general options. No scheme will check their values, so each is checked as it is read."""

    def describe_value(self, option: Option) -> str:
        return option.placeholder

    def read_value(self, option: Option, word: str) -> None:
        value = option.read(word)
        if not option.accepts(value):
            raise option.refusal(value)
        self.store(option, value)


class Words:
    """The words that are still to be read, and the encoding of the files that they name."""

    def __init__(self, words: list[str], encoding: str) -> None:
        self.rest = words
        self.encoding = encoding

    def wants_help(self) -> bool:
        return any(word in ("-h", "-help", "--help") for word in self.rest)

    def take(self, options: Sequence[Option]) -> dict[str, Any]:
        """Take these options out of `rest`, and return each one's value, or its default, by flag.

        As in Weka, they are not looked for after `--`.
        """
        reader = _GeneralReader(options, self.rest)
        self.rest = []
        for word in reader.other_words():
            self.rest.append(word)
            if word == "--":
                self.rest.extend(reader.unread)
        defaults = {option.flag: () if option.repeatable else option.default for option in options}
        return defaults | reader.values

    def refuse_rest(self, name: str, options: Sequence[Option]) -> None:
        """Refuse any word that is left, for a main class that has no scheme to read it."""
        unknown = [word for word in self.rest if word]
        if unknown:
            hint = suggestion(unknown[0], [option.flag for option in options])
            raise OptionError(f"{name}: {shown(unknown[0])} is not one of its options.{hint}")

    def read(self, path: str | None, like: "Sequence[Attribute] | None" = None, **more: Any) -> "Dataset":
        """Read a data file, or standard input, as Weka's command line does. `more` are fields of `Format`."""
        from wekaclust.data.format import Format
        from wekaclust.data.long_numbers import without_spare_cells
        from wekaclust.data.reading import read_as

        form = Format(self.encoding, like=like, as_weka=True, **more)
        if form.companion is not None and is_stream(form.companion):  # a stream can be read only once
            form = form._replace(companion=None)
        return without_spare_cells(read_as("-" if path is None else path, form))

    def write(self, text: str | Iterable[bytes], path: str | None = None) -> None:
        """Write in the encoding that files are read in, so that a script's next line can read the output."""
        pieces = [text.encode("utf-8", "backslashreplace")] if isinstance(text, str) else text
        write_output(self.encoded(pieces), path)

    def encoded(self, pieces: Iterable[bytes]) -> Iterable[bytes]:
        """Convert pieces of UTF-8 to the files' encoding."""
        codec = text_codec(self.encoding)
        if codec.name == "utf-8":
            yield from pieces
            return
        encoder = codec.incrementalencoder()
        try:
            for piece in pieces:
                yield encoder.encode(piece.decode())
        except UnicodeEncodeError as failure:
            character = failure.object[failure.start]
            raise DataError(f"{self.encoding} cannot hold {character!r}. Use -Dfile.encoding=UTF-8.") from None


def class_column(given: str | None, data: "Dataset") -> int | None:
    """The column that `-c` means. As in Weka, -1 means none."""
    from wekaclust.data.ranges import find_column

    if given is None or given == "-1":
        return None
    # Digits are a position even if a column has them for its name, so that a script means what it meant in Weka.
    is_position = given.isascii() and given.isdigit() and len(given) < 9
    return find_column(int(given) if is_position else given, data.names, "-c")
