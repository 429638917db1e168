"""The outputs of a run, and the options that ask for them."""

from typing import TYPE_CHECKING, Any

import click

from wekaclust.cli import options as shared
from wekaclust.clusterers.base import Model
from wekaclust.evaluation.evaluation import Evaluation
from wekaclust.evaluation.modes import Run
from wekaclust.report.explorer import render

if TYPE_CHECKING:
    from wekaclust.evaluation.metrics import Metrics

result_options = shared.options(
    shared.save_option,
    click.option("--save-model", metavar="FILE", type=shared.FILE, help="Save the model of all the rows, for `apply`."),
    click.option("--metrics", is_flag=True, help="Add validity indices and the distances between centres."),
    shared.json_option,
    click.option("--html", metavar="FILE", type=shared.FILE, help="Write a page with the report, indices and plots."),
    shared.output_option,
)


def output_paths(given: dict[str, Any]) -> list[str | None]:
    if given["save"] is not None and given.get("spark") is not None:
        from wekaclust.spark.saving import check_folder

        check_folder(given["save"])
    elif given["save"] is not None:
        from wekaclust.report.assignments import check_save_path

        check_save_path(given["save"])
    return [given.get(name) for name in ("save", "save_model", "html", "output")]


def save_rows(model: Model, evaluation: Evaluation, path: str) -> None:
    if evaluation.rows.is_in_parts:
        from wekaclust.spark.saving import save_parts

        save_parts(model, evaluation.rows, path)
    else:
        from wekaclust.report.assignments import save_assignments

        save_assignments(evaluation, path)


class Results:
    """What the `result_options` in `given` ask of a run. The caller prints last, so an error leaves no report."""

    def __init__(self, run: Run, given: dict[str, Any]) -> None:
        self._run, self._given = run, given
        self._metrics: Metrics | None = None
        if given["metrics"] or given["html"] is not None:
            from wekaclust.evaluation.metrics import measure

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
        run, given = self._run, self._given
        if given["save"] is not None:
            save_rows(run.fits[-1].model, run.evaluation, given["save"])
        if given["save_model"] is not None:
            from wekaclust.clusterers.model_file import save_model

            save_model(run.model, given["save_model"], run.data.relation, run.left_out)
        if given["html"] is not None and self._metrics:
            from wekaclust.report.page import save_page

            save_page(run, self._metrics, given["html"])
