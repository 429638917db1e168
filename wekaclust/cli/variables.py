"""`wekaclust variables`."""

from typing import TYPE_CHECKING, Any

import click

from wekaclust.analysis.variables import (
    COMPONENT,
    LINKS,
    USUAL_SIMILARITY,
    VariableClusters,
    cluster_variables,
)
from wekaclust.cli import options as shared
from wekaclust.cli.console import write_json, write_output
from wekaclust.cli.request import Request
from wekaclust.data.dataset import Dataset
from wekaclust.data.ranges import find_columns
from wekaclust.errors import OptionError
from wekaclust.report.plots import check_plot_path, save_plot
from wekaclust.report.variables_text import describe

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_LEAVES_DRAWN = 200


@click.command("variables", short_help="Cluster the attributes instead of the rows.")
@shared.train_option
@click.option("-N", "--groups", metavar="COUNT", type=click.IntRange(1), help="Cut the tree into so many groups.")
@click.option(
    "--similarity",
    metavar="LEVEL",
    type=float,
    help=f"Merge groups only while they are at least this similar; {USUAL_SIMILARITY} by default.",
)
@click.option(
    "-L",
    "--link",
    metavar="NAME",
    type=click.Choice(LINKS, case_sensitive=False),
    default=COMPONENT,
    help=(
        f"How two groups are compared: {COMPONENT} (the default), "
        f"or a linkage of AGNES on 1 - similarity: {', '.join(LINKS[1:])}."
    ),
)
@click.option("--signed", is_flag=True, help="Keep the correlations' signs, so that opposites are far apart.")
@click.option("--plot", metavar="FILE", type=shared.FILE, help="Draw the dendrogram: .png, .svg or .pdf.")
@shared.ignore_option
@shared.reading_options
@shared.json_option
@shared.output_option
def command(
    groups: int | None, similarity: float | None, link: str, signed: bool, plot: str | None, **given: Any
) -> None:
    """Group the numeric attributes that correlate, and name one to stand for each group.

    A group's component is the first principal component of its standardised attributes. The two groups whose
    components correlate most are merged, again and again. The representative correlates most with the component.

    \b
    Examples:
      wekaclust variables -t iris.arff --ignore class
      wekaclust variables -t survey.csv -N 4 --plot tree.png
    """
    if groups is not None and similarity is not None:
        raise OptionError("-N and --similarity each cut the tree. Give only one.")
    level = USUAL_SIMILARITY if similarity is None else similarity
    lowest = -1 if signed else 0
    if not lowest <= level <= 1:
        raise OptionError(f"--similarity must be a number from {lowest} to 1, not {level:g}.")
    if plot is not None:
        check_plot_path(plot)
    no_test = dict.fromkeys(["test", "split", "class_attribute"])
    request = Request.load(given | no_test, None, [given["output"], plot])
    data = request.data.without_index()
    columns = find_columns(given["ignore"], data.names, "--ignore")
    ignored = [data.names[column] for column in columns]
    result = cluster_variables(data.without(columns), link, signed, groups, level)
    if plot is not None:
        save_plot(lambda figure: _draw(figure, result, data.relation), plot)
    if given["json"]:
        about = {"relation": data.relation, "instances": len(data), "ignored": ignored}
        write_json(about | result.parameters(), given["output"])
    else:
        write_output(_report(data, ignored, result), given["output"])


def _report(data: Dataset, ignored: list[str], result: VariableClusters) -> str:
    lines = [
        "=== Variable clustering ===",
        "",
        f"Relation:     {data.relation}",
        f"Instances:    {len(data)}",
        f"Attributes:   {len(data.attributes)}",
    ]
    if ignored:
        lines.append(f"Ignored:      {', '.join(ignored)}")
    return "\n".join([*lines, "", describe(result)])


def _draw(figure: "Figure", result: VariableClusters, relation: str) -> None:
    from wekaclust.report.plots.columns import label_text
    from wekaclust.report.plots.dendrogram import draw_dendrogram

    figure.suptitle(f"Attributes of {label_text(relation)}")
    draw_dendrogram(figure, result.tree, result.names, len(result.groups), _MOST_LEAVES_DRAWN, "attribute")
    figure.axes[0].set_xlabel("1 - similarity")
