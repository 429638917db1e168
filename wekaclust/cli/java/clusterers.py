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
from wekaclust.files import check_outputs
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
    whole_option("-x", None, "Folds for a cross-validated log likelihood, of a mixture.", minimum=2),
    whole_option("-s", 1, "Random seed for -x."),
    file_option("-d", "Save the model there."),
    file_option("-l", "Use this saved model instead of training."),
    file_option("-g", "Write the model's tree there."),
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

        return words.write(java_help(name, OPTIONS))
    given = words.take(OPTIONS)
    given["-c"] = None if given["-c"] == "-1" else given["-c"]
    _check(given)
    if given["-l"] is None:
        model, output = _train(parse_scheme([name, *words.rest], CLUSTERER, list(given)), given, words)
    else:
        if any(words.rest):
            raise OptionError(
                f"{short_name(name)}: a model from -l has its own options, so {words.rest[0]} cannot apply."
            )
        model, output = _load(given, words)
    if given["-g"] is not None:
        if (graph := model.graph()) is None:
            note(f"{model.scheme.name} has no tree, so -g writes nothing.")
        else:
            words.write(f"{graph}\n", given["-g"])
    return words.write(chain(output, [b"\n"]))


def _check(given: dict[str, Any]) -> None:
    for one, other, reason in _CLASHES:
        if given[one] is not None and given[other] is not None:
            raise OptionError(f"{one} cannot go with {other}: {reason}.")
    if given["-t"] is None and given["-l"] is None:
        raise OptionError("give training data with -t FILE, before any --, or a saved model with -l FILE.")
    if given["-t"] is None and given["-T"] is None:
        raise OptionError("-l needs rows to assign: add -T FILE.")
    if given["-l"] is not None and given["-t"] is not None and given["-p"] is None:
        raise OptionError("-l does not train, so -t can go with it only for -p. Give test data with -T.")


def _train(scheme: Clusterer, given: dict[str, Any], words: Words) -> tuple[Model, Iterable[bytes]]:
    if given["-x"] is not None and not scheme.has_density:
        raise OptionError(f"-x needs a density-based scheme. Wrap {scheme.name} in MakeDensityBasedClusterer.")
    inputs, outputs = scheme.files()
    check_outputs([given["-d"], given["-g"], *outputs], [given["-t"], given["-T"], *inputs])
    data = words.read(given["-t"], companion=given["-T"])
    test = None if given["-T"] is None else words.read(given["-T"], like=data.without_index().attributes)
    shown = _shown(given["-p"], data if test is None else test)
    trained = train(scheme, data, class_column(given["-c"], data), given["-force-batch-training"])
    model = trained.model
    note_identifiers(model, trained.rows, in_java=True)
    if shown is None:
        output: Iterable[bytes] = [_report(scheme, trained, test, given).encode()]
    else:
        output = layout.prediction_lines(model.labels if test is None else model.assign(test), shown)
    if given["-d"] is not None:
        from wekaclust.model_file.archive import save_model

        save_model(
            model, given["-d"], data.relation, sorted(set(data.names) - set(trained.rows.names)), keeps_report=True
        )
    return model, output


def _report(scheme: Clusterer, trained: Trained, test: Dataset | None, given: dict[str, Any]) -> str:
    if trained.class_column is not None:
        return layout.classes_text(trained.model, trained.evaluation())
    text = layout.statistics_text(
        trained.model, trained.evaluation(), None if test is None else trained.test_evaluation(test)
    )
    if (folds := given["-x"]) is not None:
        text += layout.cross_validation_text(
            folds, cross_validated_likelihood(scheme, trained.rows, folds, given["-s"])
        )
    return text


def _load(given: dict[str, Any], words: Words) -> tuple[Model, Iterable[bytes]]:
    from wekaclust.model_file.archive import load_saved, save_model

    check_outputs([given["-d"], given["-g"]], [given["-t"], given["-T"], given["-l"]])
    model, relation, ignored = load_saved(given["-l"])
    rows = words.read(given["-T"] or given["-t"], like=model.attributes)
    shown, assignment = _shown(given["-p"], rows), model.score(rows)
    if given["-d"] is not None:
        save_model(model, given["-d"], relation, ignored, keeps_report=True)
    if shown is not None:
        return model, layout.prediction_lines(assignment.labels, shown)
    return model, [layout.statistics_text(model, None, evaluate(rows, assignment, model.cluster_count)).encode()]


def _shown(wanted: str | None, rows: Dataset) -> Dataset | None:
    if wanted is None:
        return None
    return rows.select([] if wanted == "0" else sorted(set(range_columns(wanted, len(rows.attributes), flag="-p"))))
