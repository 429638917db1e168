"""Running again what a paste describes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from wekaclust.clusterers.kmeans.scheme import SimpleKMeans
from wekaclust.data.dataset import NOMINAL, Dataset
from wekaclust.data.ranges import find_column, find_columns
from wekaclust.errors import OptionError
from wekaclust.evaluation import command_line, modes
from wekaclust.fitting.base import Clusterer
from wekaclust.progress import note
from wekaclust.report import command_line as layout
from wekaclust.report.explorer import render
from wekaclust.verify.paste import Paste
from wekaclust.verify.relation import Prepared, preparations, split_relation
from wekaclust.verify.releases import has_mean_mode, in_mean_mode_layout
from wekaclust.verify.untrusted import pasted_scheme

_EMPTY_REMOVE = ".Remove-weka.filters.unsupervised.attribute.Remove-R"


class Given(NamedTuple):
    """From the user, who is trusted. All but the data counts only where the paste is silent."""

    data: Dataset
    test: Dataset | None
    split: int | None
    class_attribute: str | None
    ignore: Sequence[str]
    scheme: Clusterer | None
    fold_seed: int


class Rerun(NamedTuple):
    scheme: Clusterer
    prepared: Prepared
    report: str


def reruns(paste: Paste, given: Given) -> Iterator[Rerun]:
    """One for each way in which the paste may have been made, the likeliest first. Each runs when it is asked for."""
    scheme = _scheme(paste, given)
    is_command_line = bool(paste.find("=== Clustering stats"))
    is_explorer = bool(paste.fields or paste.find("Time taken|=== (?:Model|Eval|Clustering model)"))
    for prepared in preparations(paste, given.data, given.test):
        data = _named_as_pasted(prepared.data, paste)
        mode = _mode(paste, given, data.without_index(), prepared.test)
        if is_command_line and _trains_row_by_row(scheme):
            yield Rerun(scheme, prepared, _command_line_report(scheme, data, mode, paste, given.fold_seed, False))
        if is_command_line:
            yield Rerun(scheme, prepared, _command_line_report(scheme, data, mode, paste, given.fold_seed, True))
            continue
        yield Rerun(scheme, prepared, _explorer_report(scheme, data, mode, paste))
        if not is_explorer and _trains_row_by_row(scheme):
            yield Rerun(scheme, prepared, _command_line_report(scheme, data, mode, paste, given.fold_seed, False))


def _scheme(paste: Paste, given: Given) -> Clusterer:
    if "Scheme" not in paste.fields:
        if given.scheme is None:
            raise OptionError("it has no Scheme line. Say what was run, as in --scheme 'SimpleKMeans -N 3'.")
        return given.scheme
    try:
        scheme = pasted_scheme(paste)
    except OptionError:
        if given.scheme is None:
            raise
        note("a paste's Scheme line cannot be used, so --scheme was run in its place.")
        return given.scheme
    if given.scheme is not None and str(given.scheme) != str(scheme):
        note("a paste has a Scheme line of its own, which was run in place of --scheme.")
    return scheme


def _trains_row_by_row(scheme: Clusterer) -> bool:
    return type(scheme).fit_incrementally is not Clusterer.fit_incrementally


def _named_as_pasted(data: Dataset, paste: Paste) -> Dataset:
    """A name is no result, and that of a CSV file changes with the file's. FilteredClusterer prints it."""
    is_same = "".join(paste.relation.split()) in ("", "".join(data.relation.split()))
    if not is_same and (name := split_relation(paste.relation)[0]) != (own := split_relation(data.relation)[0]):
        note(f"a paste calls its data {name[:60]!r}, and the file calls it {own[:60]!r}.")
    return data if is_same else replace(data, relation=paste.relation)


def _mode(paste: Paste, given: Given, data: Dataset, test: Dataset | None) -> modes.Mode:
    stated = paste.value("Test mode")
    if paste.lists_attributes:
        ignored = _columns_named(paste.fields.get("Ignored", []), data)
    else:
        ignored = find_columns(given.ignore, data.names, "--ignore")
    split = class_column = None
    if stated.startswith("user") or paste.find("=== (?:Evaluation on test set|Clustering stats for testing)"):
        if test is None:
            raise OptionError("it was evaluated on a supplied test set. Name that file with -T.")
    elif percent := re.match(r"split ([0-9]{1,3})(?:\.0)? ?%", stated):
        test, split = None, int(percent[1])
    elif stated.startswith("Classes") or paste.find("Class attribute:"):
        test, class_column = None, _class_column(paste, given, data, ignored)
    elif stated:
        test = None
    elif given.class_attribute is not None:
        class_column = find_column(given.class_attribute, data.names, "-c")
    elif (split := given.split) is None and paste.find("=== Model and evaluation on test split"):
        raise OptionError("it was evaluated on a split, but does not say which. Give the percentage with --split.")
    # A class that was also ignored leaves one more Remove in the name that FilteredClusterer prints.
    if class_column in ignored and _EMPTY_REMOVE not in "".join(line.text for line in paste.body):
        ignored = [column for column in ignored if column != class_column]
    return modes.Mode(test, split, class_column, tuple(ignored))


def _class_column(paste: Paste, given: Given, data: Dataset, ignored: list[int]) -> int | None:
    """A paste that is cut short does not tell its class from what else it ignored, but then nothing depends on it."""
    if (line := paste.find("Class attribute:(.*)")) and (named := _columns_named([line[1]], data)):
        return named[0]
    if given.class_attribute is not None:
        return find_column(given.class_attribute, data.names, "-c")
    nominal = data.columns_of(NOMINAL)
    return max(set(ignored).intersection(nominal) or nominal, default=None)


def _columns_named(lines: list[str], data: Dataset) -> list[int]:
    """A name that the data lacks is left for the comparison to show."""
    by_name = {" ".join(name.split()): column for column, name in enumerate(data.names)}
    columns = set()
    for text in (" ".join(line.split()) for line in lines):
        if text in by_name:
            columns.add(by_name[text])
            continue
        for name, column in by_name.items():  # several on one line, in the data's order
            if f"{text} ".startswith(f"{name} "):
                columns.add(column)
                text = text[len(name) + 1 :]
    return sorted(columns)


def _explorer_report(scheme: Clusterer, data: Dataset, mode: modes.Mode, paste: Paste) -> str:
    is_oldest = False
    if isinstance(scheme, SimpleKMeans) and (is_oldest := has_mean_mode(paste)):
        scheme = replace(scheme, show_spread=True)
    run = modes.run(
        scheme,
        data,
        test=mode.test,
        split=mode.split,
        class_attribute=None if mode.class_column is None else mode.class_column + 1,
        ignore=[column + 1 for column in mode.ignored],
    )
    report = render(run)
    for fit in run.fits if is_oldest else ():
        report = in_mean_mode_layout(report, fit.model)
    return report


def _command_line_report(
    scheme: Clusterer, data: Dataset, mode: modes.Mode, paste: Paste, fold_seed: int, in_batch: bool
) -> str:
    class_name = None if mode.class_column is None else data.without_index().names[mode.class_column]
    if mode.ignored:
        data = modes.training_rows(data.without_index(), mode._replace(class_column=None))
    class_column = data.names.index(class_name) if class_name in data.names else None
    trained = command_line.train(scheme, data, class_column, in_batch)
    if class_column is not None:
        return layout.classes_text(trained.model, trained.evaluation()) + "\n"
    test = None if mode.test is None else trained.test_evaluation(mode.test)
    report = layout.statistics_text(trained.model, trained.evaluation(), test)
    if scheme.has_density and (line := paste.find("([0-9]{1,9}) fold CV")) and (folds := int(line[1])) > 1:
        likelihood = command_line.cross_validated_likelihood(scheme, trained.rows, folds, fold_seed)
        report += layout.cross_validation_text(folds, likelihood)
    return report + "\n"
