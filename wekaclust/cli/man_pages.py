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

Section = tuple[str, str | Sequence[tuple[str, str]]]

_EXIT_STATUS = (
    ("0", "Done."),
    ("1", "verify found a difference, or a line of batch failed."),
    ("2", "Bad options or bad input. Standard error has the cause, and standard output is empty."),
    ("130, 141", "Interrupted; standard output was closed."),
)
_ENVIRONMENT = (
    ("WEKACLUST_THREADS", "How many threads to use. The default is one for each core. Results do not depend on it."),
    ("WEKACLUST_CACHE", "The folder for compiled code. The default is the user's cache folder."),
)


def man_pages() -> dict[str, str]:
    """Each page's text by its file name."""
    root = click.Context(app, info_name="wekaclust", **app.context_settings)
    commands = {name: command for name in COMMANDS if (command := app.get_command(root, name))}
    overview: list[Section] = [("COMMANDS", [(name, each.get_short_help_str(100)) for name, each in commands.items()])]
    for kind, names in registry.SCHEMES.items():
        overview.append(
            (f"{kind.upper()}S", [(registry.short_name(name), scheme_help.summary(name)) for name in names])
        )
    overview += [("ENVIRONMENT", _ENVIRONMENT), ("EXIT STATUS", _EXIT_STATUS)]
    overview.append(
        ("SEE ALSO", "Each command and scheme has a page: wekaclust-run(1), wekaclust-SimpleKMeans(1), ...")
    )
    pages = [_command_page(root, overview)]
    back: list[Section] = [("SEE ALSO", "wekaclust(1), wekaclust-run(1)")]
    java: list[Section] = [
        ("OPTIONS OF CLUSTERERS", scheme_help.rows_of(clusterers.OPTIONS)),
        ("OPTIONS OF FILTERS", scheme_help.rows_of(filters.OPTIONS)),
        *((f"OPTIONS OF {name}", scheme_help.rows_of(options)) for name, options in converters.OPTIONS.items()),
    ]
    for name, command in commands.items():
        pages.append(_command_page(click.Context(command, root, name), java + back if name == "java" else back))
    for name in registry.KINDS:
        sections: list[Section] = [
            ("SYNOPSIS", f"wekaclust {scheme_help.usage(name)}"),
            ("DESCRIPTION", f"{scheme_help.description(name)}\n\nIts full name is {name}."),
            ("OPTIONS", scheme_help.option_rows(name)),
        ]
        pages.append(_page(f"wekaclust-{registry.short_name(name)}", scheme_help.summary(name), sections + back))
    return dict(pages)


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
    lines = [f'.TH "{name.upper()}" 1 "" "wekaclust {__version__}" "User Commands"', ".SH NAME"]
    lines.append(f"{_escaped(name)} \\- {_escaped(summary)}")
    for heading, content in sections:
        lines += [f".SH {heading}"] * bool(content)
        if isinstance(content, str):
            lines.append("\n.PP\n".join(map(_paragraph, content.split("\n\n"))))
        else:
            lines += [f".TP\n\\fB{_escaped(term)}\\fR\n{_escaped(text)}" for term, text in content]
    return f"{name}.1", "\n".join(lines) + "\n"


def _paragraph(text: str) -> str:
    """As in click's help, one that starts with a backspace is not refilled."""
    return f".nf\n{_escaped(text[2:])}\n.fi" if text.startswith("\b\n") else _escaped(text)


def _escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    return "\n".join(rf"\&{line}" if line.startswith(".") else line for line in text.split("\n"))


if __name__ == "__main__":
    for file_name, page in man_pages().items():
        Path(sys.argv[1], file_name).write_bytes(page.encode())
