"""`wekaclust completion`, and the completions that come from the schemes' declarations."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

import click
from click.shell_completion import CompletionItem, get_completion_class

from wekaclust.cli.console import write_output
from wekaclust.errors import OptionError
from wekaclust.scheme import registry
from wekaclust.scheme.options import Option


@click.command("completion", short_help="Print the script that makes a shell complete commands, schemes and flags.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands, schemes and flags.

    \b
    Put one of these in the shell's start-up file:
      eval "$(wekaclust completion bash)"
      eval "$(wekaclust completion zsh)"
      wekaclust completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer
    script = completer(ctx.find_root().command, {}, "wekaclust", "_WEKACLUST_COMPLETE").source()
    write_output(script)


def scheme_names(incomplete: str) -> list[CompletionItem]:
    """The clusterers' short names or, once a dot is typed, their full names."""
    names = list(registry.SCHEMES[registry.CLUSTERER])
    if "." not in incomplete:
        names = [registry.short_name(name) for name in names]
    return _starting_with(incomplete, names)


def scheme_words(ctx: click.Context, parameter: click.Parameter | None, incomplete: str) -> list[CompletionItem]:
    """The scheme's name, the values that its last flag takes, or its flags."""
    words = ctx.params.get("words") or ()
    if not words:
        return scheme_names(incomplete)
    options = _options_in_force(words)
    last = options.get(words[-1])
    if last and last.placeholder:
        return _starting_with(incomplete, last.completions())
    given = list(takewhile(lambda word: word != "--", reversed(words)))  # the innermost scheme's words
    unused = (option for flag, option in options.items() if option.repeatable or flag not in given)
    return [CompletionItem(option.flag, help=option.summary) for option in unused if option.flag.startswith(incomplete)]


def _options_in_force(words: Sequence[str]) -> dict[str, Option]:
    """By flag, the options that may follow these words: after `--`, those of the wrapped scheme."""
    from wekaclust.scheme.base import options_of

    try:
        scheme_type = registry.load(registry.resolve(words[0]))
    except OptionError:
        return {}
    options = {option.flag: option for option in options_of(scheme_type).values()}
    if "--" not in words or "-W" not in options:
        return options
    end = words.index("--")
    inner = words[words.index("-W") + 1] if "-W" in words[:end] else options["-W"].default
    return _options_in_force([inner, *words[end + 1 :]])


def _starting_with(incomplete: str, words: Iterable[str]) -> list[CompletionItem]:
    return [CompletionItem(word) for word in words if word.lower().startswith(incomplete.lower())]
