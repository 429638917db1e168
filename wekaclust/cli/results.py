"""The outputs of a run, and the options that ask for them."""

from typing import Any

import click

from wekaclust.cli import options as shared
from wekaclust.cli.console import write_output
from wekaclust.evaluation.modes import Run
from wekaclust.report.explorer import render

result_options = shared.options(
    shared.save_option,
    click.option("--save-model", metavar="FILE", type=shared.FILE, help="Save the model of all the rows, for `apply`."),
    shared.output_option,
)


def output_paths(given: dict[str, Any]) -> list[str | None]:
    if given["save"] is not None:
        from wekaclust.report.assignments import check_save_path

        check_save_path(given["save"])
    return [given["save"], given.get("save_model"), given["output"]]


def write_results(result: Run, given: dict[str, Any]) -> None:
    """The report comes last, so that an error leaves standard output empty."""
    report = render(result)
    if given["save"] is not None:
        from wekaclust.report.assignments import save_assignments

        save_assignments(result.evaluation, given["save"])
    if given["save_model"] is not None:
        from wekaclust.clusterers.model_file import save_model

        save_model(result.model, given["save_model"], result.data.relation, result.left_out)
    write_output(report, given["output"])
