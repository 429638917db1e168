"""`wekaclust java`: Weka's own command line."""

from collections.abc import Sequence
from importlib import import_module

import click

from wekaclust.cli.java.words import Words
from wekaclust.data.format import Format
from wekaclust.data.reading import job_format
from wekaclust.errors import OptionError, shown, suggestion
from wekaclust.scheme import registry

CONVERTERS = ("CSVLoader", "ArffLoader", "CSVSaver", "ArffSaver")
_CONVERTER_PACKAGE = "weka.core.converters."
_JVM_FLAGS_WITH_VALUE = ("-cp", "-classpath", "--class-path", "--add-opens", "--add-exports", "--add-modules", "-jar")
_ENCODING = "-Dfile.encoding="


class _Unparsed(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Keep click from reading the words, which are the JVM's or Weka's, unless they only ask for help."""
        if args not in (["-h"], ["--help"]):
            args = ["--", *args]
        return super().parse_args(ctx, args)


@click.command("java", cls=_Unparsed, short_help="Weka's own command line: put `wekaclust` in front of `java`.")
@click.argument("words", nargs=-1, metavar="[JVM OPTIONS] CLASS [OPTIONS]")
def command(words: tuple[str, ...]) -> None:
    """Run a script's `java` line without Java, and print what Weka would.

    CLASS is a clusterer, a filter, or one of weka.core.converters' CSVLoader, ArffLoader, CSVSaver and ArffSaver;
    `weka.Run` and short names work too. `CLASS -h` shows its options. JVM options are accepted, and only
    -Dfile.encoding has an effect.

    \b
    Examples:
      wekaclust java -cp weka.jar weka.clusterers.SimpleKMeans -N 3 -t iris.arff -c last
      wekaclust java AddCluster -W "SimpleKMeans -N 3" -I last -i in.arff -o out.arff
    """
    kind, name, arguments = split_java_line(words)
    with job_format(Format(arguments.encoding)):
        import_module(f"wekaclust.cli.java.{kind}s").main(name, arguments)


def split_java_line(words: Sequence[str]) -> tuple[str, str, Words]:
    """The kind of the main class, its name, and its own words."""
    encoding = "utf-8"
    remaining = iter(words)
    for word in remaining:
        if word in _JVM_FLAGS_WITH_VALUE:
            next(remaining, None)
        elif word.startswith(_ENCODING):
            encoding = word.removeprefix(_ENCODING)
        elif not word.startswith("-") and word != "weka.Run":
            kind, name = _main_class(word)
            return kind, name, Words(list(remaining), encoding)
    raise OptionError("java needs a class, such as weka.clusterers.SimpleKMeans. `wekaclust java --help` says more.")


def _main_class(typed: str) -> tuple[str, str]:
    """The kind and the name of the class that `typed` stands for."""
    ending = "." + typed.lower().removeprefix(".")
    for converter in CONVERTERS:
        if f".{_CONVERTER_PACKAGE}{converter}".lower().endswith(ending):
            return "converter", converter
    runnable = [*registry.SCHEMES[registry.CLUSTERER], *registry.SCHEMES[registry.FILTER]]
    name = registry.find(typed, runnable)
    if name is None:
        hint = suggestion(registry.short_name(typed), [*map(registry.short_name, runnable), *CONVERTERS])
        covered = f"the clusterers and filters that `wekaclust schemes` lists, and {', '.join(CONVERTERS)}"
        raise OptionError(f"the class {shown(typed, 100)} is not covered.{hint} wekaclust has {covered}.")
    return registry.KINDS[name], name
