"""`wekaclust sweep`."""

from typing import Any

import click

from wekaclust.analysis.sweep import MEASURES, best_trial, carry_out, check_measure, plan
from wekaclust.cli import options as shared
from wekaclust.cli.console import escape_controls, is_terminal_output, write_json, write_styled
from wekaclust.cli.request import Request, data_options
from wekaclust.cli.results import FILE_OUTPUTS, Results, output_paths, result_options, write_report
from wekaclust.cli.scheme_command import SchemeCommand, scheme_argument
from wekaclust.errors import OptionError
from wekaclust.progress import note
from wekaclust.report.metrics_text import sweep_table
from wekaclust.text.table import aligned_table


def _complete_measure(ctx: click.Context, parameter: click.Parameter, incomplete: str) -> list[str]:
    return [name for name in MEASURES if name.startswith(incomplete)]


@click.command("sweep", cls=SchemeCommand, short_help="Run a scheme over ranges of its options and compare the runs.")
@scheme_argument
@click.option(
    "--vary",
    metavar="FLAG=VALUES",
    multiple=True,
    help="An option, without its dash, and the values to try: N=2..10, E=0.1..0.5:0.1, L=SINGLE,WARD. Repeatable.",
)
@click.option(
    "--best",
    metavar="MEASURE",
    shell_complete=_complete_measure,
    help=f"Report, and save, the best run by one of: {', '.join(MEASURES)}.",
)
@click.option("--plot", metavar="FILE", type=shared.FILE, help="Draw the elbow and the silhouette: .png, .svg or .pdf.")
@data_options
@result_options
def command(words: tuple[str, ...], vary: tuple[str, ...], best: str | None, plot: str | None, **given: Any) -> None:
    """Run a scheme with every combination of some options' values, and print a table of validity indices.

    A flag that the scheme lacks is looked for in the schemes inside it; W.M names the wrapped scheme's -M.

    \b
    Examples:
      wekaclust sweep SimpleKMeans -t iris.arff --ignore class --vary N=2..10 --plot elbow.png
      wekaclust sweep SimpleKMeans -N 3 -t iris.arff --vary S=1..20 --best sse --save best.csv
    """
    scheme = command.parse_scheme(words)
    trials = plan(scheme, vary)
    best_by = None
    if best is not None:
        has_class = given["class_attribute"] is not None
        best_by = check_measure(best, scheme, has_class)
    if not best_by and any(given[name] is not None for name in FILE_OUTPUTS):
        raise OptionError(
            "--save, --save-model and --html are for one run. Choose it with --best, such as --best silhouette."
        )
    if plot is not None:
        from wekaclust.report.plots import check_plot_path, save_sweep_plot

        check_plot_path(plot)
    request = Request.load(given, scheme, [*output_paths(given), plot])
    trials = carry_out(trials, request.run)
    if any(trial.is_sampled for trial in trials):
        note("the silhouettes are means over a sample of the rows.")
    winner = best_trial(trials, best_by) if best_by else None
    # A trial keeps only its figures, so the best one is run again for its report.
    results = Results(request.run(winner.scheme), given) if winner else None
    if plot is not None:
        save_sweep_plot(trials, plot)
    if results:
        results.write_files()
    if given["json"]:
        from wekaclust.report.json_report import sweep_document

        best_document = results.document() if results else None
        write_json(sweep_document(trials, best_by, best_document), given["output"])
        return
    table = sweep_table(trials, best_by)
    best_text = ""
    if winner and results:
        best_text = f"\nBest by {best_by}: {winner.scheme}\n\n{results.text()}"
    if _reports_to_terminal(given):
        highlighted = trials.index(winner) if winner else None
        write_styled(_rich_table(table, highlighted) + escape_controls(best_text))
    else:
        table_text = "".join(f"{line}\n" for line in aligned_table(table))
        write_report(table_text + best_text, given)


def _reports_to_terminal(given: dict[str, Any]) -> bool:
    is_displaced = "-" in (given["save"], given["html"])
    return is_terminal_output() and given["output"] is None and not is_displaced


def _rich_table(rows: list[list[str]], highlighted: int | None) -> str:
    """The table with colour codes. The first row is its heading, and `highlighted` counts the others."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(Text(name), justify="right") for name in rows[0]]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for place, row in enumerate(rows[1:]):
        table.add_row(*map(Text, row), style="bold green" if place == highlighted else None)
    console = Console(width=10_000)  # a narrow terminal wraps the lines rather than losing digits
    with console.capture() as captured:
        console.print(table)
    return captured.get()
