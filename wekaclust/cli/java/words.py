"""The words after a main class, and the files that they name."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from wekaclust.cli.console import write_output
from wekaclust.data.source import text_codec
from wekaclust.errors import DataError, OptionError, shown, suggestion
from wekaclust.files import is_stream
from wekaclust.scheme.options import Option, Switch, Text, Whole

if TYPE_CHECKING:
    from wekaclust.data.dataset import Attribute, Dataset


def file_option(flag: str, summary: str) -> Option:
    return text_option(flag, "FILE", summary)


def text_option(
    flag: str, placeholder: str, summary: str, default: str | None = None, repeatable: bool = False
) -> Option:
    option = Text(flag, default, summary)
    option.placeholder, option.repeatable = placeholder, repeatable
    return option


def whole_option(
    flag: str, default: int | None, summary: str, minimum: int | None = None, maximum: int | None = None
) -> Option:
    option = Whole(flag, default, summary)
    option.minimum, option.maximum = minimum, maximum
    return option


def switch(flag: str, summary: str) -> Option:
    return Switch(flag, False, summary)


CLASS_OPTION = text_option("-c", "ATTR", "The class: first, last, a number from 1 or a name.")
DECIMALS_OPTION = whole_option("-decimal", 6, "Most decimals of the numbers written.", 0, 340)


class Words:
    """As in Weka, a command's general options are taken out first, and are not looked for after `--`."""

    def __init__(self, words: list[str], encoding: str) -> None:
        self.rest = words
        self.encoding = encoding

    def wants_help(self) -> bool:
        return any(word in ("-h", "-help", "--help") for word in self.rest)

    def take(self, options: Sequence[Option]) -> dict[str, Any]:
        """Each option's value, or its default, by flag."""
        by_flag = {option.flag: option for option in options}
        values: dict[str, Any] = {}
        words, self.rest = iter(self.rest), []
        for word in words:
            if (option := by_flag.get(word)) is None:
                self.rest += [word, *words] if word == "--" else [word]
            elif word in values and not option.repeatable:
                raise OptionError(f"{word} is given twice.")
            elif not option.placeholder:
                values[word] = True
            elif (text := next(words, None)) is None or text in by_flag:
                raise OptionError(f"{word} needs a value: {option.placeholder}.")
            elif not option.accepts(value := option.read(text)):
                raise option.refusal(value)
            else:
                values[word] = [*values.get(word, []), value] if option.repeatable else value
        return {option.flag: [] if option.repeatable else option.default for option in options} | values

    def refuse_rest(self, name: str, options: Sequence[Option]) -> None:
        for word in filter(None, self.rest):
            raise OptionError(
                f"{name}: {shown(word)} is not one of its options.{suggestion(word, (each.flag for each in options))}"
            )

    def read(self, path: str | None, like: "Sequence[Attribute] | None" = None, **more: Any) -> "Dataset":
        """A data file, or standard input, as Weka's command line takes it."""
        from wekaclust.data.format import Format
        from wekaclust.data.reading import read_as

        form = Format(self.encoding, like=like, as_weka=True, **more)
        if form.companion is not None and is_stream(form.companion):  # a stream can be read only once
            form = form._replace(companion=None)
        return read_as("-" if path is None else path, form)

    def write(self, text: str | Iterable[bytes], path: str | None = None) -> None:
        """In the encoding that files are read in, so that a script's next line can read it."""
        write_output(self.encoded([text.encode("utf-8", "backslashreplace")] if isinstance(text, str) else text), path)

    def encoded(self, pieces: Iterable[bytes]) -> Iterable[bytes]:
        encoder = text_codec(self.encoding).incrementalencoder()
        try:
            for piece in pieces:
                yield encoder.encode(piece.decode())
        except UnicodeEncodeError as failure:
            raise DataError(
                f"{self.encoding} cannot hold {failure.object[failure.start]!r}. Use -Dfile.encoding=UTF-8."
            ) from None


def class_column(given: str | None, data: "Dataset") -> int | None:
    from wekaclust.data.ranges import find_column

    if given is None or given == "-1":
        return None
    # Weka's own spellings come first, so that a script means what it meant.
    return find_column(
        int(given) if given.isascii() and given.isdigit() and len(given) < 9 else given, data.names, "-c"
    )
