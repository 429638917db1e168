"""A scheme's help, from its docstring and its declared options. The man pages use the same pieces."""

import inspect

import click

from wekaclust.scheme import registry
from wekaclust.scheme.base import options_of
from wekaclust.scheme.options import Number, Option

_USAGES = {
    registry.CLUSTERER: "{name} [OPTIONS] -t FILE [RUN OPTIONS]",
    registry.DISTANCE: 'CLUSTERER -A "{name} [OPTIONS]" -t FILE',
    registry.FILTER: 'FilteredClusterer -F "{name} [OPTIONS]" -W CLUSTERER -t FILE',
    registry.TOKENIZER: r'FilteredClusterer -F "StringToWordVector -tokenizer \"{name} [OPTIONS]\"" ...',
    registry.STEMMER: 'FilteredClusterer -F "StringToWordVector -stemmer {name}" ...',
    registry.STOPWORDS: r'FilteredClusterer -F "StringToWordVector -stopwords-handler \"{name} [OPTIONS]\"" ...',
}


def usage(name: str) -> str:
    return _USAGES[registry.KINDS[name]].format(name=registry.short_name(name))


def description(name: str) -> str:
    return inspect.getdoc(registry.load(name)) or ""


def summary(name: str) -> str:
    return description(name).partition("\n")[0]


def option_rows(name: str) -> list[tuple[str, str]]:
    options = options_of(registry.load(name)).values()
    return [(f"{option.flag} {option.placeholder}".rstrip(), _explained(option)) for option in options]


def scheme_help(name: str) -> str:
    page = click.HelpFormatter(max_width=100)
    page.write_usage("wekaclust", usage(name))
    page.write_paragraph()
    with page.indentation():
        page.write_text(description(name))
    if rows := option_rows(name):
        with page.section(f"Options of {name}"):
            page.write_dl(rows)
    page.write_paragraph()
    page.write_text("`wekaclust run --help` shows the test modes and the other options of a run.")
    return page.getvalue()


def _explained(option: Option) -> str:
    facts = [option.expected()] if option.choices else []
    if isinstance(option, Number) and option.bounds():
        facts.append(option.bounds().replace(" of at", " at").strip())
    if default := option.default_text():
        facts.append(f"default: {default}")
    return f"{option.summary} [{'; '.join(facts)}]" if facts else option.summary
