"""A clusterer as a main class."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from wekaclust.cli.java.words import CLASS_OPTION, Words, class_column, file_option, switch, text_option, whole_option
from wekaclust.data.dataset import Dataset
from wekaclust.data.ranges import range_columns
from wekaclust.errors import OptionError
from wekaclust.evaluation.command_line import Trained, cross_validated_likelihood, train
from wekaclust.evaluation.evaluation import evaluate
from wekaclust.evaluation.identifiers import note_identifiers
from wekaclust.files import check_outputs, is_standard_output
from wekaclust.fitting.base import Clusterer, Model
from wekaclust.progress import note
from wekaclust.report import command_line as layout
from wekaclust.scheme.base import parse_scheme
from wekaclust.scheme.registry import CLUSTERER, short_name

OPTIONS = (
    file_option("-t", "The training data: ARFF or CSV."),
    file_option("-T", "Test data, whose attributes and labels are matched by name."),
    CLASS_OPTION,
    text_option("-p", "RANGE", "Print each row's cluster instead of the report, with these attributes; 0 for none."),
    whole_option("-x", None, "Add a mixture's log likelihood, cross-validated in this many folds.", minimum=2),
    whole_option("-s", 1, "Random seed for -x."),
    file_option("-d", "Save the model to this file, for -l or `wekaclust apply`."),
    file_option("-l", "Use this saved model instead of training."),
    file_option("-g", "Write the model's tree to this file, if it has one."),
    switch("-force-batch-training", "Train Cobweb and Canopy as the Explorer does, not row by row."),
)
_CLASHES = (
    ("-c", "-T", "classes are compared on the training data only"),
    ("-c", "-x", "classes are compared on the training data only"),
    ("-c", "-l", "classes are compared on the training data only; `wekaclust apply` takes -c"),
    ("-x", "-l", "cross-validation trains anew"),
    ("-x", "-p", "-p replaces the report that -x adds to"),
)


def main(name: str, words: Words) -> None:
    if words.wants_help():
        from wekaclust.cli.scheme_help import java_help

        words.write(java_help(name, OPTIONS))
        return
    given = words.take(OPTIONS)
    if given["-c"] == "-1":  # Weka's way to say that there is no class
        given["-c"] = None
    _check(given)
    if given["-l"] is None:
        scheme = parse_scheme([name, *words.rest], CLUSTERER, list(given))
        model, output = _train(scheme, given, words)
    elif any(words.rest):
        raise OptionError(f"{short_name(name)}: a model from -l has its own options, so {words.rest[0]} cannot apply.")
    else:
        model, output = _load(given, words)
    if given["-g"] is not None:
        graph = model.graph()
        if graph is None:
            note(f"{model.scheme.name} has no tree, so -g writes nothing.")
        else:
            words.write(f"{graph}\n", given["-g"])
    words.write(chain(output, [b"\n"]))


def _check(given: dict[str, Any]) -> None:
    for one, other, reason in _CLASHES:
        if given[one] is not None and given[other] is not None:
            raise OptionError(f"{one} cannot go with {other}: {reason}.")
    if given["-d"] is not None and is_standard_output(given["-d"]):
        raise OptionError("-d needs a file, because standard output takes the report.")
    if given["-t"] is None and given["-l"] is None:
        raise OptionError("give training data with -t FILE, before any --, or a saved model with -l FILE.")
    if given["-t"] is None and given["-T"] is None:
        raise OptionError("-l needs rows to assign: add -T FILE.")
    if given["-l"] is not None and given["-t"] is not None and given["-p"] is None:
        raise OptionError("-l does not train, so -t can go with it only for -p. Give test data with -T.")


def _train(scheme: Clusterer, given: dict[str, Any], words: Words) -> tuple[Model, Iterable[bytes]]:
    """Train on -t, save the model if asked to, and return it with what is to be printed."""
    if given["-x"] is not None and not scheme.has_density:
        raise OptionError(f"-x needs a density-based scheme. Wrap {scheme.name} in MakeDensityBasedClusterer.")
    inputs, outputs = scheme.files()
    check_outputs([given["-d"], given["-g"], *outputs], [given["-t"], given["-T"], *inputs])
    data = words.read(given["-t"], companion=given["-T"])
    test = None
    if given["-T"] is not None:
        test = words.read(given["-T"], like=data.without_index().attributes)
    printed = _printed_columns(given["-p"], data if test is None else test)
    trained = train(scheme, data, class_column(given["-c"], data), given["-force-batch-training"])
    model = trained.model
    note_identifiers(model, trained.rows, in_java=True)
    if printed is None:
        output: Iterable[bytes] = [_report(scheme, trained, test, given).encode()]
    else:
        labels = model.labels if test is None else model.assign(test)
        output = layout.prediction_lines(labels, printed)
    if given["-d"] is not None:
        from wekaclust.model_file.archive import save_model

        left_out = sorted(set(data.names) - set(trained.rows.names))
        save_model(model, given["-d"], data.relation, left_out, keeps_report=True)
    return model, output


def _report(scheme: Clusterer, trained: Trained, test: Dataset | None, given: dict[str, Any]) -> str:
    on_training = trained.evaluation()
    if trained.class_column is not None:
        return layout.classes_text(trained.model, on_training)
    on_test = None if test is None else trained.test_evaluation(test)
    text = layout.statistics_text(trained.model, on_training, on_test)
    folds = given["-x"]
    if folds is not None:
        likelihood = cross_validated_likelihood(scheme, trained.rows, folds, given["-s"])
        text += layout.cross_validation_text(folds, likelihood)
    return text


def _load(given: dict[str, Any], words: Words) -> tuple[Model, Iterable[bytes]]:
    """Assign rows with the model of -l, and return it with what is to be printed."""
    from wekaclust.model_file.archive import load_saved, save_model

    check_outputs([given["-d"], given["-g"]], [given["-t"], given["-T"], given["-l"]])
    model, relation, ignored = load_saved(given["-l"])
    rows = words.read(given["-T"] or given["-t"], like=model.attributes)
    printed = _printed_columns(given["-p"], rows)
    assignment = model.score(rows)
    if given["-d"] is not None:
        save_model(model, given["-d"], relation, ignored, keeps_report=True)
    if printed is not None:
        return model, layout.prediction_lines(assignment.labels, printed)
    evaluation = evaluate(rows, assignment, model.cluster_count)
    return model, [layout.statistics_text(model, None, evaluation).encode()]


def _printed_columns(wanted: str | None, rows: Dataset) -> Dataset | None:
    """The columns that -p prints beside each row's cluster, or None without -p."""
    if wanted is None:
        return None
    if wanted == "0":
        return rows.select([])
    columns = range_columns(wanted, len(rows.attributes), flag="-p")
    return rows.select(sorted(set(columns)))
