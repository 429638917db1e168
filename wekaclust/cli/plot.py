"""`wekaclust plot`."""

from typing import Any

import click

from wekaclust.cli import options as shared
from wekaclust.cli.request import Request, data_options
from wekaclust.cli.scheme_command import SchemeCommand, complete_words
from wekaclust.data.ranges import find_column
from wekaclust.errors import OptionError
from wekaclust.report.plots import check_plot_path, save_plot
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.kinds import KINDS, Choices, drawing

_LARGEST_DRAWN = 1e150


class _PlotCommand(SchemeCommand):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own, words = self._separate(ctx, iter(args))
        if self._asks_for_help(ctx, own) and words and words[0].lower() in KINDS:
            args = [*own, *words[1:]]  # or the kind of plot would be looked up as a scheme
        return super().parse_args(ctx, args)


class _Range(click.FloatRange):
    """A range that also refuses NaN and huge numbers, which click's own lets through."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not abs(number) < _LARGEST_DRAWN:
            self.fail(f"{value} is not a number that can be drawn.", param, ctx)
        return number


@click.command("plot", cls=_PlotCommand, short_help="Draw the clusters, or the data itself, as PNG, SVG or PDF.")
@click.argument("kind", type=click.Choice(list(KINDS), case_sensitive=False), metavar="KIND")
@click.argument("words", nargs=-1, metavar="[SCHEME [SCHEME OPTIONS]]", shell_complete=complete_words)
@click.option("--output", metavar="FILE", type=shared.FILE, help="Where to write the plot: .png, .svg or .pdf.")
@click.option("--x", metavar="ATTR", help="scatter, distribution: the horizontal axis. Also `cluster` or `row`.")
@click.option("--y", metavar="ATTR", help="scatter: the vertical axis.")
@click.option(
    "--color", "--colour", "colour", metavar="ATTR", help="scatter, matrix: colour by this attribute, not by cluster."
)
@click.option(
    "--attributes",
    "--attribute",
    "attributes",
    metavar="ATTRS",
    multiple=True,
    help="matrix, means, distribution: draw only these; names or a range such as 1,3-last. Repeatable.",
)
@click.option(
    "--jitter", metavar="AMOUNT", type=_Range(0, 1), help="scatter, matrix: shift points at random to show overlaps."
)
@click.option("--point-size", metavar="POINTS", type=_Range(0.1, 50), help="scatter, matrix: a point's diameter.")
@click.option("--sample", metavar="ROWS", type=click.IntRange(1), help="scatter, matrix: draw only so many rows.")
@click.option("--label", metavar="ATTR", help="tree: the attribute that names the leaves.")
@click.option("--leaves", metavar="COUNT", type=click.IntRange(2, 1000), help="tree: the most to draw; 50 by default.")
@click.option(
    "--threshold", metavar="DISTANCE", type=_Range(0), help="reachability: draw a line at this height; -cut by default."
)
@click.option("--original-units", is_flag=True, help="means: do not scale each attribute to its range.")
@data_options
def command(kind: str, words: tuple[str, ...], output: str | None, **given: Any) -> None:
    """Run a scheme and draw the result. Without a scheme, scatter and matrix show the data itself.

    \b
    KIND is one of:
      scatter       the rows on two axes, with M for an unclustered row
      matrix        a scatter plot for each pair of attributes
      tree          the dendrogram and its cut, or Cobweb's tree
      reachability  the ordering of OPTICS
      umatrix       the map of SOM, dark where its units lie far apart
      means         a line for each cluster through its means
      distribution  one attribute in each cluster
      silhouette    how well each row fits its cluster

    \b
    Examples:
      wekaclust plot scatter EM -N 3 -t iris.arff -c class --x 3 --y 4 --output em.png
      wekaclust plot matrix -t iris.arff --colour class --output iris.pdf
    """
    choices = Choices(**{name: given[name] for name in Choices._fields})
    _check_choices(kind, choices)
    if output is None:
        raise OptionError(f"plot needs a file to write, such as --output {kind}.png.")
    check_plot_path(output)
    if words:
        scheme = command.parse_scheme(words)
        request = Request.load(given, scheme, [output])
        table = PlotTable.of_run(request.run(scheme))
    else:
        table, choices = _plain_data(kind, choices, given, output)
    save_plot(drawing(kind, table, choices), output)


def _check_choices(kind: str, choices: Choices) -> None:
    """Refuse an option that this kind of plot would ignore."""
    for name, value, default in zip(Choices._fields, choices, Choices(), strict=True):
        if value != default and name not in KINDS[kind].choices:
            kinds = " and ".join(other for other, each in KINDS.items() if name in each.choices)
            raise OptionError(f"--{name.replace('_', '-')} is not for plot {kind}, only for {kinds}.")


def _plain_data(kind: str, choices: Choices, given: dict[str, Any], output: str) -> tuple[PlotTable, Choices]:
    """What to draw when no scheme is given. Then -c chooses the colour, as the class does in the Explorer."""
    if KINDS[kind].needs:
        raise OptionError(f"plot {kind} needs a scheme after its name. Only scatter and matrix show the data itself.")
    if given["test"] is not None or given["split"] is not None:
        raise OptionError("-T and --split test a scheme, and none is given. Name one, or plot one file with -t.")
    request = Request.load(given, None, [output])
    table = PlotTable.of_data(request.data, request.ignore)
    if request.class_attribute is None or choices.colour is not None:
        return table, choices
    column = find_column(request.class_attribute, table.rows.names, "-c")
    return table, choices._replace(colour=table.rows.names[column])
