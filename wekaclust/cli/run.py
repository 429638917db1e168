"""`wekaclust run`."""

import click

from wekaclust.cli.console import write_output
from wekaclust.cli.scheme_command import SchemeCommand, scheme_argument
from wekaclust.data.reading import read
from wekaclust.data.source import STANDARD_INPUT
from wekaclust.errors import OptionError, shown
from wekaclust.evaluation.modes import check_mode, run
from wekaclust.files import check_outputs
from wekaclust.report.explorer import render
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.registry import CLUSTERER

_FILE = click.Path(readable=False)


@click.command("run", cls=SchemeCommand, short_help="Cluster a file and print the Explorer's report (the default).")
@scheme_argument
@click.option("-t", "--train", metavar="FILE", type=_FILE, help="ARFF data, also gzipped; - is standard input.")
@click.option("-T", "--test", metavar="FILE", type=_FILE, help="Evaluate on this file, matching attributes by name.")
@click.option("--split", metavar="PERCENT", help="Train on this share of the rows and evaluate on the rest.")
@click.option(
    "-c",
    "--class",
    "class_attribute",
    metavar="ATTR",
    help="Compare the clusters with this attribute: a name, a number from 1, first or last.",
)
@click.option(
    "--ignore", metavar="ATTRS", multiple=True, help="Leave out these: names or a range such as 1,3-last. Repeatable."
)
@click.option("--encoding", metavar="NAME", default="utf-8", help="Of the input files. UTF-8 by default.")
@click.option("--save", metavar="FILE", type=_FILE, help="Write each evaluated row with its cluster, as .arff.")
@click.option("--output", metavar="FILE", type=_FILE, help="Write the report there instead of to standard output.")
def command(
    words: tuple[str, ...],
    train: str | None,
    test: str | None,
    split: str | None,
    class_attribute: str | None,
    ignore: tuple[str, ...],
    encoding: str,
    save: str | None,
    output: str | None,
) -> None:
    """Cluster a file and print the report of Weka's Explorer.

    SCHEME is a clusterer and its options, as separate words or as the one string that the Explorer's "Copy
    configuration" gives. Without -T, --split or -c, the model is evaluated on its training data.

    \b
    Examples:
      wekaclust SimpleKMeans -N 3 -t iris.arff -c class
      wekaclust EM -N 2 -t weather.arff --ignore play --save clusters.arff
    """
    scheme = parse_scheme(words, CLUSTERER, list(command.flags(click.get_current_context())))
    if split is not None and not (split.isascii() and split.isdigit() and len(split) < 9):
        raise OptionError(f"--split must be a whole number from 1 to 99, not {shown(split)}.")
    percent = None if split is None else int(split)
    check_mode(test, percent, class_attribute)
    if train is None:
        raise OptionError("no data is given. Name a file with -t FILE, or use -t - for standard input.")
    if train == test == STANDARD_INPUT:
        raise OptionError("-t and -T cannot both read standard input.")
    if save is not None:
        from wekaclust.report.assignments import check_save_path, save_assignments

        check_save_path(save)
    scheme_inputs, scheme_outputs = scheme.files()
    check_outputs([save, None if output == "-" else output, *scheme_outputs], [train, test, *scheme_inputs])
    data = read(train, encoding=encoding)
    test_data = None if test is None else read(test, encoding=encoding)
    result = run(scheme, data, test=test_data, split=percent, class_attribute=class_attribute, ignore=ignore)
    report = render(result)
    if save is not None:
        save_assignments(result, save)
    write_output(report, output)
