"""A command that takes a scheme's words among its own options."""

from collections.abc import Iterator, Sequence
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
        return {
            flag: each
            for each in self.get_params(ctx)
            if isinstance(each, click.Option)
            for flag in (*each.opts, *each.secondary_opts)
        }

    def parse_scheme(self, words: Sequence[str]) -> Any:
        return parse_scheme(words, registry.CLUSTERER, list(self.flags(click.get_current_context())))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, words = self._separate(ctx, iter(args))
        if not ctx.resilient_parsing and words and set(own) & set(ctx.help_option_names):
            from wekaclust.cli.scheme_help import scheme_help

            write_output(scheme_help(registry.resolve(next(iter(split_words(words[0])), ""))))
            ctx.exit()
        return super().parse_args(ctx, [*own, "--", *words])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from wekaclust.cli.completion import scheme_words

        return scheme_words(ctx, None, incomplete) + super().shell_complete(ctx, incomplete)

    def _separate(self, ctx: click.Context, args: Iterator[str]) -> tuple[list[str], list[str]]:
        flags, given = self.flags(ctx), set()
        own: list[str] = []
        words: list[str] = []
        for word in args:
            flag, equals, value = word.partition("=") if word.startswith("--") else (word, "", "")
            if (option := flags.get(flag)) is None:
                words.append(word)
            elif option.is_flag:
                own.append(word)
            elif equals or ((value := next(args, flag)) not in flags):
                if option.name in given and not option.multiple and not ctx.resilient_parsing:
                    raise OptionError(f"{flag} is given twice.")
                given.add(option.name)
                own += [
                    option.opts[-1],
                    value,
                ]  # the long form, since click imports difflib to reject a short one as long
            elif not ctx.resilient_parsing:
                raise OptionError(f"{flag} needs a value: {option.metavar}.")
        return own, words


def complete_words(ctx: click.Context, parameter: click.Parameter, incomplete: str) -> list[Any]:
    from wekaclust.cli.completion import scheme_words

    return scheme_words(ctx, parameter, incomplete)


scheme_argument = click.argument("words", nargs=-1, metavar="SCHEME [SCHEME OPTIONS]", shell_complete=complete_words)
