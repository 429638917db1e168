"""`wekaclust apply`."""

from typing import Any

import click

from wekaclust.cli import options as shared
from wekaclust.cli.request import backend_of, read_rows, spark_of
from wekaclust.cli.results import output_paths, save_rows, write_report
from wekaclust.evaluation.modes import apply_on
from wekaclust.files import check_outputs
from wekaclust.model_file.archive import load_saved
from wekaclust.report.explorer import render_applied


@click.command("apply", short_help="Assign new rows with a saved model.")
@click.argument("model_file", metavar="MODEL", type=shared.FILE)
@click.option(
    "-T",
    "--test",
    metavar="FILE",
    type=shared.FILE,
    required=True,
    help="The new rows: ARFF, CSV, Excel, Parquet or a folder; - is standard input.",
)
@shared.class_option
@shared.reading_options
@shared.save_option
@shared.json_option
@shared.output_option
@shared.spark_options
def command(model_file: str, test: str, **given: Any) -> None:
    """Assign new rows with a model from `--save-model` or `java ... -d`, and count them.

    Columns are matched to the model by name, and labels by their text. Other columns are carried along.

    \b
    Example:
      wekaclust apply customers.model -T new.csv --save clusters.csv
    """
    check_outputs(output_paths(given), [model_file, test])
    saved = load_saved(model_file)
    if spark := spark_of(given):
        spark.check([test])
    form = shared.format_of(given)._replace(like=saved.model.attributes)
    rows = read_rows(test, given, form)
    evaluation = apply_on(backend_of(rows), saved.model, rows, given["class_attribute"])
    if given["save"] is not None:
        save_rows(saved.model, evaluation, given["save"])
    if given["json"]:
        from wekaclust.report.json_report import applied_document

        write_report(applied_document(saved.model, evaluation), given)
    else:
        write_report(render_applied(saved.model, saved.relation, evaluation), given)
