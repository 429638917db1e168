"""A command that takes a scheme's words among its own options."""

from collections.abc import Container, Iterator, Sequence
from typing import Any

import click

from wekaclust.cli.console import write_output
from wekaclust.errors import OptionError
from wekaclust.scheme import registry
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.words import split_words


class SchemeCommand(click.Command):
    """click would read `-init 1` as `-ini -t 1` and drop `--`, so it only sees exact matches of its own options."""

    def flags(self, ctx: click.Context) -> dict[str, click.Option]:
        """The command's own options, by each of their flags."""
        by_flag = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option):
                for flag in (*parameter.opts, *parameter.secondary_opts):
                    by_flag[flag] = parameter
        return by_flag

    def parse_scheme(self, words: Sequence[str]) -> Any:
        own_flags = list(self.flags(click.get_current_context()))
        return parse_scheme(words, registry.CLUSTERER, own_flags)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, words = self._separate(ctx, iter(args))
        if not ctx.resilient_parsing and words and self._asks_for_help(ctx, own):
            from wekaclust.cli.scheme_help import scheme_help

            first = split_words(words[0])
            name = registry.resolve(first[0] if first else "")
            write_output(scheme_help(name))
            ctx.exit()
        return super().parse_args(ctx, [*own, "--", *words])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from wekaclust.cli.completion import scheme_words

        return scheme_words(ctx, None, incomplete) + super().shell_complete(ctx, incomplete)

    def _asks_for_help(self, ctx: click.Context, own: list[str]) -> bool:
        return any(word in ctx.help_option_names for word in own)

    def _separate(self, ctx: click.Context, args: Iterator[str]) -> tuple[list[str], list[str]]:
        """The command's own options with their values, and the scheme's words."""
        flags = self.flags(ctx)
        is_strict = not ctx.resilient_parsing  # a line that the shell is completing may be unfinished
        given = set()
        own: list[str] = []
        words: list[str] = []
        for word in args:
            flag = word.partition("=")[0] if word.startswith("--") else word
            option = flags.get(flag)
            if option is None:
                words.append(word)
                continue
            if option.is_flag:
                own.append(word)
                continue
            value = _value_of(flag, word, args, flags)
            if value is None:
                if is_strict:
                    raise OptionError(f"{flag} needs a value: {option.metavar}.")
                continue
            if is_strict and option.name in given and not option.multiple:
                raise OptionError(f"{flag} is given twice.")
            given.add(option.name)
            # The long form is faster: click first tries a short flag as a long one, and imports difflib to reject it.
            own += [option.opts[-1], value]
        return own, words


def _value_of(flag: str, word: str, following: Iterator[str], flags: Container[str]) -> str | None:
    """The value in `--flag=value`, or else the next word. None if there is no next word, or it is one of `flags`."""
    if word != flag:
        return word.removeprefix(f"{flag}=")
    value = next(following, None)
    return None if value in flags else value


def complete_words(ctx: click.Context, parameter: click.Parameter, incomplete: str) -> list[Any]:
    """`scheme_words`, imported only when a shell asks for completions."""
    from wekaclust.cli.completion import scheme_words

    return scheme_words(ctx, parameter, incomplete)


scheme_argument = click.argument("words", nargs=-1, metavar="SCHEME [SCHEME OPTIONS]", shell_complete=complete_words)
