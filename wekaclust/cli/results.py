"""The outputs of a run, and the options that ask for them."""

from typing import TYPE_CHECKING, Any

import click

from wekaclust.cli import options as shared
from wekaclust.cli.console import write_json, write_output
from wekaclust.data.ranges import find_column
from wekaclust.errors import OptionError
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.evaluation.modes import Run
from wekaclust.files import is_standard_output
from wekaclust.fitting.base import Model
from wekaclust.report.explorer import render

if TYPE_CHECKING:
    from wekaclust.analysis.indices import Metrics

FILE_OUTPUTS = ("save", "save_model", "html")
result_options = shared.options(
    shared.save_option,
    click.option("--save-model", metavar="FILE", type=shared.FILE, help="Save the model of all the rows, for `apply`."),
    click.option("--metrics", is_flag=True, help="Add validity indices and the distances between centres."),
    shared.json_option,
    click.option("--html", metavar="FILE", type=shared.FILE, help="Write a page with the report, indices and plots."),
    click.option("--label", metavar="ATTR", help="Name the rows in the --html page by this attribute, such as an id."),
    shared.output_option,
)


def output_paths(given: dict[str, Any]) -> list[str | None]:
    """Check the `result_options` in `given`, and return the paths that they will write."""
    if given["save"] is not None and given.get("spark") is not None:
        from wekaclust.spark.saving import check_folder

        check_folder(given["save"])
    elif given["save"] is not None:
        from wekaclust.report.assignments import save_format

        save_format(given["save"])
    if given.get("label") is not None and given["html"] is None:
        raise OptionError("--label names the rows in the page. Add --html, or leave it out.")
    if _takes_reports_place(given):
        if given.get("json"):
            raise _report_is_displaced("--json")
        if given.get("metrics") and given["html"] is None:  # the page shows the metrics too
            raise _report_is_displaced("--metrics")
    return [given.get(name) for name in (*FILE_OUTPUTS, "output")]


def _report_is_displaced(flag: str) -> OptionError:
    return OptionError(f"{flag} is for the report, but standard output is taken. Add --output FILE.")


def _takes_reports_place(given: dict[str, Any]) -> bool:
    """Whether another output goes to standard output, where the report would have gone."""
    return given["output"] is None and any(is_standard_output(given.get(name)) for name in FILE_OUTPUTS)


def write_report(report: str | dict[str, Any], given: dict[str, Any]) -> None:
    """Write the text or the JSON document, unless another output has gone to standard output in its place."""
    if isinstance(report, dict):
        write_json(report, given["output"])
    elif not _takes_reports_place(given):
        write_output(report, given["output"])


def save_rows(model: Model, evaluation: Evaluation, path: str) -> None:
    if evaluation.rows.is_in_parts:
        from wekaclust.spark.saving import save_parts

        save_parts(model, evaluation, path)
    else:
        from wekaclust.report.assignments import save_assignments

        save_assignments(evaluation, path)


def _label_name(run: Run, wanted: str) -> str:
    """The column that --label means: any evaluated column by its name, or a position in the training data."""
    if wanted in run.evaluation.rows.names:
        return wanted
    return run.data.names[find_column(wanted, run.data.names, "--label")]


class Results:
    """What the `result_options` in `given` ask of a run. The caller prints last, so an error leaves no report."""

    def __init__(self, run: Run, given: dict[str, Any]) -> None:
        self._run = run
        self._given = given
        self._label = None if given["label"] is None else _label_name(run, given["label"])
        self._metrics: Metrics | None = None
        if given["metrics"] or given["html"] is not None:
            from wekaclust.analysis.indices import measure

            self._metrics = measure(run)

    def text(self) -> str:
        if not (self._given["metrics"] and self._metrics):
            return render(self._run)
        from wekaclust.report.metrics_text import metrics_text

        return render(self._run) + metrics_text(self._run, self._metrics)

    def document(self) -> dict[str, Any]:
        from wekaclust.report.json_report import run_document

        return run_document(self._run, self._metrics if self._given["metrics"] else None)

    def write_files(self) -> None:
        run = self._run
        given = self._given
        if given["save"] is not None:
            save_rows(run.fits[-1].model, run.evaluation, given["save"])
        if given["save_model"] is not None:
            from wekaclust.model_file.archive import save_model

            save_model(run.model, given["save_model"], run.data.relation, run.left_out)
        if given["html"] is not None and self._metrics:
            from wekaclust.report.page import save_page

            save_page(run, self._metrics, given["html"], self._label)
