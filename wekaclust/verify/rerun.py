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
from wekaclust.verify.cleaning import single_spaced, without_spaces
from wekaclust.verify.paste import Paste
from wekaclust.verify.relation import Prepared, original_name, preparations
from wekaclust.verify.releases import has_mean_mode, in_mean_mode_layout
from wekaclust.verify.untrusted import pasted_scheme

# In a relation's name: a Remove without options, and then another Remove.
_EMPTY_REMOVE = ".Remove-weka.filters.unsupervised.attribute.Remove-R"


class Given(NamedTuple):
    """What the user gave on the command line, which is trusted. The options count only where the paste is silent."""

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
        if not is_command_line:
            yield Rerun(scheme, prepared, _explorer_report(scheme, data, mode, paste))
        # A model's text alone may be from either, and Weka's command line trains some schemes row by row.
        if (is_command_line or not is_explorer) and _trains_row_by_row(scheme):
            report = _command_line_report(scheme, data, mode, paste, given.fold_seed, in_batch=False)
            yield Rerun(scheme, prepared, report)
        if is_command_line:
            report = _command_line_report(scheme, data, mode, paste, given.fold_seed, in_batch=True)
            yield Rerun(scheme, prepared, report)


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
    """The data under the paste's relation name, which FilteredClusterer prints.

    A name is no result, and that of a CSV file changes with the file's, so another name gets only a note.
    """
    if without_spaces(paste.relation) in ("", without_spaces(data.relation)):
        return data
    name = original_name(paste.relation)
    own = original_name(data.relation)
    if name != own:
        note(f"a paste calls its data {name[:60]!r}, and the file calls it {own[:60]!r}.")
    return replace(data, relation=paste.relation)


def _mode(paste: Paste, given: Given, data: Dataset, test: Dataset | None) -> modes.Mode:
    """The test mode and the ignored attributes, from the paste or, where it is silent, from the user's options."""
    if paste.lists_attributes:
        ignored = _columns_named(paste.fields.get("Ignored", []), data)
    else:
        ignored = find_columns(given.ignore, data.names, "--ignore")
    stated = paste.value("Test mode")
    split = None
    class_column = None
    if stated.startswith("user") or paste.find("=== (?:Evaluation on test set|Clustering stats for testing)"):
        if test is None:
            raise OptionError("it was evaluated on a supplied test set. Name that file with -T.")
    elif percent := re.match(r"split ([0-9]{1,3})(?:\.0)? ?%", stated):
        test = None
        split = int(percent[1])
    elif stated.startswith("Classes") or paste.find("Class attribute:"):
        test = None
        class_column = _class_column(paste, given, data, ignored)
    elif stated:
        test = None
    elif given.class_attribute is not None:
        class_column = find_column(given.class_attribute, data.names, "-c")
    elif given.split is not None:
        split = given.split
    elif paste.find("=== Model and evaluation on test split"):
        raise OptionError("it was evaluated on a split, but does not say which. Give the percentage with --split.")
    # The Explorer lists the class as ignored in any case. One that the user ignored as well leaves one more Remove in
    # the name that FilteredClusterer prints.
    if class_column in ignored and _EMPTY_REMOVE not in "".join(line.text for line in paste.body):
        ignored = [column for column in ignored if column != class_column]
    return modes.Mode(test, split, class_column, tuple(ignored))


def _class_column(paste: Paste, given: Given, data: Dataset, ignored: list[int]) -> int | None:
    """The class that the paste names, or that of -c, or else a guess.

    A paste that is cut short does not tell its class from what else it ignored, but then nothing depends on it.
    """
    line = paste.find("Class attribute:(.*)")
    named = _columns_named([line[1]], data) if line else []
    if named:
        return named[0]
    if given.class_attribute is not None:
        return find_column(given.class_attribute, data.names, "-c")
    nominal = data.columns_of(NOMINAL)
    candidates = set(ignored).intersection(nominal) or nominal
    return max(candidates, default=None)


def _columns_named(lines: list[str], data: Dataset) -> list[int]:
    """The columns whose names these lines have. A name that the data lacks is left for the comparison to show."""
    by_name = {single_spaced(name): column for column, name in enumerate(data.names)}
    columns = set()
    for text in map(single_spaced, lines):
        if text in by_name:
            columns.add(by_name[text])
            continue
        for name, column in by_name.items():  # several on one line, in the data's order
            if f"{text} ".startswith(f"{name} "):
                columns.add(column)
                text = text[len(name) + 1 :]
    return sorted(columns)


def _explorer_report(scheme: Clusterer, data: Dataset, mode: modes.Mode, paste: Paste) -> str:
    is_oldest_layout = False
    if isinstance(scheme, SimpleKMeans) and has_mean_mode(paste):
        is_oldest_layout = True
        scheme = replace(scheme, show_spread=True)  # that layout always has the standard deviations
    run = modes.run(
        scheme,
        data,
        test=mode.test,
        split=mode.split,
        class_attribute=None if mode.class_column is None else mode.class_column + 1,
        ignore=[column + 1 for column in mode.ignored],
    )
    report = render(run)
    if is_oldest_layout:
        for fit in run.fits:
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
    line = paste.find("([0-9]{1,9}) fold CV")
    folds = int(line[1]) if line else 0
    if scheme.has_density and folds > 1:
        likelihood = command_line.cross_validated_likelihood(scheme, trained.rows, folds, fold_seed)
        report += layout.cross_validation_text(folds, likelihood)
    return report + "\n"
