"""The `wekaclust` command: which subcommand runs, and how a failure becomes a message and an exit status."""

import os
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

from wekaclust import __version__
from wekaclust.cli.console import ConsoleWatcher, open_standard_output, write_error
from wekaclust.errors import OptionError, WekaclustError, shown, suggestion
from wekaclust.files import standard_output
from wekaclust.progress import collected_notes, watched_by
from wekaclust.scheme import registry

COMMANDS = ("run", "java", "apply", "sweep", "plot", "verify", "batch", "variables", "schemes", "completion")
BAD_INPUT = 2
INTERRUPTED = 130  # what a shell reports after SIGINT
PIPE_CLOSED = 141  # and after SIGPIPE
_OWN_FLAGS = ("-h", "--help", "--version")


class _Commands(click.Group):
    """Imports a subcommand only when it is named. Any other first word means `run`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return import_module(f"wekaclust.cli.{cmd_name}").command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and re.split(r"[/\\]", args[0])[-1] in ("java", "java.exe"):  # as in "$JAVA_HOME/bin/java"
            args = ["java", *args[1:]]
        if args and args[0] not in (*COMMANDS, *_OWN_FLAGS):
            if not ctx.resilient_parsing:
                _refuse_mistyped_command(args[0])
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from wekaclust.cli.completion import scheme_names

        return super().shell_complete(ctx, incomplete) + scheme_names(incomplete)


@click.group("wekaclust", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Run Weka's clusterers on a data file and print Weka's reports, without Java.

    \b
    The command `run` may be left out:
      wekaclust SimpleKMeans -N 3 -t iris.arff -c class
      wekaclust 'weka.clusterers.EM -I 100 -N 2 -S 100' -t weather.arff
      wekaclust SimpleKMeans --help
    """


def execute(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status. Standard error gets its error or else its notes, each once."""
    token = standard_output.set(open_standard_output)
    try:
        with ConsoleWatcher() as watcher, watched_by(watcher), collected_notes() as notes:
            status, fault = attempt(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    finally:
        standard_output.reset(token)
    if fault:
        write_error(f"wekaclust: error: {fault}\n")
    else:
        write_error("".join(f"wekaclust: note: {text}\n" for text in dict.fromkeys(notes)))
    return status


def attempt(arguments: Sequence[str]) -> tuple[int, str]:
    """Run one command line, and return its exit status and its error message, which is empty if there is none."""
    try:
        return _invoke(list(arguments)), ""
    except click.exceptions.NoArgsIsHelpError as failure:
        write_error(failure.format_message() + "\n")
        return BAD_INPUT, ""
    except click.ClickException as failure:
        return BAD_INPUT, " ".join(failure.format_message().split())
    except WekaclustError as failure:
        return BAD_INPUT, str(failure)
    except MemoryError:
        return BAD_INPUT, "there is not enough memory for this run. Use fewer rows, attributes or clusters, or --spark."


def _invoke(arguments: list[str]) -> int:
    if instruction := os.environ.get("_WEKACLUST_COMPLETE"):
        from click.shell_completion import shell_complete

        return shell_complete(app, {}, "wekaclust", "_WEKACLUST_COMPLETE", instruction)
    # Not `app.main`, which gives a closed pipe the status 1 and expands wildcards on Windows.
    try:
        with app.make_context("wekaclust", arguments) as context:
            return app.invoke(context) or 0
    except click.exceptions.Exit as done:
        return done.exit_code


def _refuse_mistyped_command(word: str) -> None:
    """Refuse a first word that is nearer to a command than to any scheme, before `run` takes it for a scheme."""
    if not word.islower() or any(name.lower() == word for name in registry.FULL_NAMES):
        return
    hint = suggestion(word, (*COMMANDS, *_OWN_FLAGS, *registry.FULL_NAMES))
    if any(f" {command}?" in hint for command in (*COMMANDS, "--version")):
        raise OptionError(f"there is no command {shown(word)}.{hint}")
