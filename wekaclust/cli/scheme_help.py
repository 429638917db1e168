"""A scheme's help, from its docstring and its declared options. The man pages use the same pieces."""

import inspect
from collections.abc import Iterable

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
    return rows_of(options_of(registry.load(name)).values())


def rows_of(options: Iterable[Option]) -> list[tuple[str, str]]:
    """Each option as it is typed, and its explanation."""
    return [(f"{option.flag} {option.placeholder}".rstrip(), _explained(option)) for option in options]


def scheme_help(name: str) -> str:
    page = _page(usage(name), f"{description(name)}\n\nIts full name is {name}.", {"Options": option_rows(name)})
    return f"{page}\n`wekaclust run --help` shows the test modes and the other options of a run.\n"


def java_help(name: str, general: Iterable[Option]) -> str:
    sections = {"General options": rows_of(general), f"Options of {name}": option_rows(name)}
    return _page(f"java {name} [OPTIONS]", description(name), sections)


def converter_help(name: str, summary: str, options: Iterable[Option]) -> str:
    arguments = "FILE [OPTIONS]" if name.endswith("Loader") else "[OPTIONS]"
    return _page(f"java weka.core.converters.{name} {arguments}", summary, {"Options": rows_of(options)})


def _page(usage_line: str, text: str, sections: dict[str, list[tuple[str, str]]]) -> str:
    page = click.HelpFormatter(max_width=100)
    page.write_usage("wekaclust", usage_line)
    page.write_paragraph()
    with page.indentation():
        page.write_text(text)
    for heading, rows in sections.items():
        if rows:
            with page.section(heading):
                page.write_dl(rows)
    return page.getvalue()


def _explained(option: Option) -> str:
    """The option's summary, with its choices, limits and default in brackets."""
    facts = [option.expected()] if option.choices else []
    if isinstance(option, Number) and option.bounds():
        facts.append(option.bounds().replace(" of at", " at").strip())
    if default := option.default_text():
        facts.append(f"default: {default}")
    return f"{option.summary} [{'; '.join(facts)}]" if facts else option.summary
