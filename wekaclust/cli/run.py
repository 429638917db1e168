"""`wekaclust run`."""

from typing import Any

import click

from wekaclust.cli.options import spark_options
from wekaclust.cli.request import Request, data_options
from wekaclust.cli.results import Results, output_paths, result_options, write_report
from wekaclust.cli.scheme_command import SchemeCommand, scheme_argument


@click.command("run", cls=SchemeCommand, short_help="Cluster a file and print the Explorer's report (the default).")
@scheme_argument
@data_options
@result_options
@spark_options
def command(words: tuple[str, ...], **given: Any) -> None:
    """Cluster a file and print the report of Weka's Explorer.

    SCHEME is a clusterer and its options, as separate words or as the one string that the Explorer's "Copy
    configuration" gives. Without -T, --split or -c, the model is evaluated on its training data.

    \b
    Examples:
      wekaclust SimpleKMeans -N 3 -t iris.arff -c class
      wekaclust EM -N 2 -t customers.csv --ignore id --save clusters.csv
    """
    scheme = command.parse_scheme(words)
    request = Request.load(given, scheme, output_paths(given))
    results = Results(request.run(scheme), given)
    results.write_files()
    write_report(results.document() if given["json"] else results.text(), given)
