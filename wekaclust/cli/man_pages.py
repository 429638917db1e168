"""The man pages, from the commands' and the schemes' declarations: `python -m wekaclust.cli.man_pages man`."""

import inspect
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from wekaclust import __version__
from wekaclust.cli import scheme_help
from wekaclust.cli.app import COMMANDS, app
from wekaclust.cli.java import clusterers, converters, filters
from wekaclust.scheme import registry

Section = tuple[str, str | Sequence[tuple[str, str]]]  # a heading, with paragraphs or with terms and their meanings

_EXIT_STATUS = (
    ("0", "Done."),
    ("1", "verify found a difference, or a line of batch failed."),
    ("2", "Bad options or bad input. Standard error has the cause, and standard output is empty."),
    ("130, 141", "Interrupted; standard output was closed."),
)
_SEE_ALSO: Section = ("SEE ALSO", "wekaclust(1), wekaclust-run(1)")
_ENVIRONMENT = (
    ("WEKACLUST_THREADS", "How many threads to use. The default is one for each core. Results do not depend on it."),
    ("WEKACLUST_CACHE", "The folder for compiled code. The default is the user's cache folder."),
)


def man_pages() -> dict[str, str]:
    """Each page's text by its file name."""
    root = click.Context(app, info_name="wekaclust", **app.context_settings)
    commands = {}
    for name in COMMANDS:
        command = app.get_command(root, name)
        assert command
        commands[name] = command
    pages = [_command_page(root, _overview(commands))]
    for name, command in commands.items():
        more = _java_sections() if name == "java" else []
        pages.append(_command_page(click.Context(command, root, name), [*more, _SEE_ALSO]))
    pages += [_scheme_page(name) for name in registry.KINDS]
    return dict(pages)


def _overview(commands: dict[str, click.Command]) -> list[Section]:
    """The sections that only wekaclust(1) has."""
    command_rows = [(name, command.get_short_help_str(100)) for name, command in commands.items()]
    sections: list[Section] = [("COMMANDS", command_rows)]
    for kind, names in registry.SCHEMES.items():
        scheme_rows = [(registry.short_name(name), scheme_help.summary(name)) for name in names]
        sections.append((f"{kind.upper()}S", scheme_rows))
    return [
        *sections,
        ("ENVIRONMENT", _ENVIRONMENT),
        ("EXIT STATUS", _EXIT_STATUS),
        ("SEE ALSO", "Each command and scheme has a page: wekaclust-run(1), wekaclust-SimpleKMeans(1), ..."),
    ]


def _java_sections() -> list[Section]:
    """The general options of the main classes, which click does not know of."""
    options_by_owner = {"CLUSTERERS": clusterers.OPTIONS, "FILTERS": filters.OPTIONS, **converters.OPTIONS}
    return [(f"OPTIONS OF {owner}", scheme_help.rows_of(options)) for owner, options in options_by_owner.items()]


def _scheme_page(name: str) -> tuple[str, str]:
    sections: list[Section] = [
        ("SYNOPSIS", f"wekaclust {scheme_help.usage(name)}"),
        ("DESCRIPTION", f"{scheme_help.description(name)}\n\nIts full name is {name}."),
        ("OPTIONS", scheme_help.option_rows(name)),
        _SEE_ALSO,
    ]
    return _page(f"wekaclust-{registry.short_name(name)}", scheme_help.summary(name), sections)


def _command_page(context: click.Context, more: list[Section]) -> tuple[str, str]:
    command = context.command
    records = (parameter.get_help_record(context) for parameter in command.get_params(context))
    sections: list[Section] = [
        ("SYNOPSIS", " ".join([context.command_path, *command.collect_usage_pieces(context)])),
        ("DESCRIPTION", inspect.cleandoc(command.help or "")),
        ("OPTIONS", [record for record in records if record and record[0].startswith("-")]),
    ]
    return _page(context.command_path.replace(" ", "-"), command.get_short_help_str(100), sections + more)


def _page(name: str, summary: str, sections: list[Section]) -> tuple[str, str]:
    """A page's file name, and its text in roff."""
    lines = [f'.TH "{name.upper()}" 1 "" "wekaclust {__version__}" "User Commands"', ".SH NAME"]
    lines.append(f"{_escaped(name)} \\- {_escaped(summary)}")
    for heading, content in sections:
        if content:
            lines.append(f".SH {heading}")
        if isinstance(content, str):
            lines.append("\n.PP\n".join(map(_paragraph, content.split("\n\n"))))
        else:
            lines += [f".TP\n\\fB{_escaped(term)}\\fR\n{_escaped(text)}" for term, text in content]
    return f"{name}.1", "\n".join(lines) + "\n"


def _paragraph(text: str) -> str:
    """As in click's help, a paragraph that starts with a backspace keeps its line breaks."""
    if text.startswith("\b\n"):
        return f".nf\n{_escaped(text[2:])}\n.fi"
    return _escaped(text)


def _escaped(text: str) -> str:
    """Keep roff from restyling hyphens and quotes, and from taking a line that starts with a dot for a request."""
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in text.split("\n"))


if __name__ == "__main__":
    for file_name, page in man_pages().items():
        Path(sys.argv[1], file_name).write_bytes(page.encode())
