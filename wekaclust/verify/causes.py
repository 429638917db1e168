"""The likely reasons for a difference, where the paste or the run gives one away."""

import math
from collections.abc import Iterator

from wekaclust.verify.comparison import EVALUATION, HEADER, Comparison, Difference
from wekaclust.verify.paste import Paste
from wekaclust.verify.relation import split_relation
from wekaclust.verify.releases import has_mean_mode, has_old_centroids
from wekaclust.verify.rerun import Rerun

_DOCUMENTED = "differs from Weka: "
_LAST_DIGITS = 1e-9
_ENOUGH_TO_AGREE = 10


def likely_causes(paste: Paste, rerun: Rerun, comparison: Comparison, notes: list[str]) -> list[str]:
    if not comparison.differences:
        return []
    if other_data := list(_other_data(paste, rerun, comparison)):
        return other_data
    causes = [f"wekaclust {text}" for text in dict.fromkeys(notes) if text.startswith(_DOCUMENTED)]
    causes += _old_release(paste, rerun)
    if all(map(_is_in_last_digits, comparison.differences)):
        causes.append(
            "only the last digits differ, as when the data was saved with fewer decimals or another release adds in"
            f" another order. --tolerance {_LAST_DIGITS:g} accepts that."
        )
    return causes or list(_guesses(paste, rerun, comparison))


def _other_data(paste: Paste, rerun: Rerun, comparison: Comparison) -> Iterator[str]:
    data = rerun.prepared.data.without_index()
    sizes = [
        f"{stated} {label.lower()} where the file has {own}"
        for label, own in (("Instances", len(data)), ("Attributes", len(data.attributes)))
        if (stated := paste.number(label)) not in (None, own)
    ]
    lines = [each.pasted or "" for each in comparison.differences if each.part == HEADER]
    if sizes:
        yield f"other data: the paste has {', and '.join(sizes)}."
    elif any("supplied" in line for line in lines):
        yield "other data: the test file has another number of rows."
    elif any(not line.startswith("Test") for line in lines):
        yield "other data: the attributes have other names, or another order."


def _old_release(paste: Paste, rerun: Rerun) -> Iterator[str]:
    line = f"{paste.value('Scheme')} "
    if has_mean_mode(paste):
        yield "an old release: this is the layout of Weka 3.5 or earlier, whose figures cannot always be matched."
    elif rerun.scheme.name == "EM" and "Scheme" in paste.fields and " -K " not in line:
        yield "an old release: the Scheme line has no -K, and EM gave other figures up to Weka 3.6.9 and 3.7.10."
    elif rerun.scheme.name == "EM" and paste.find("Number of clusters") and not paste.find("Number of iterations"):
        yield "an old release: this is the layout of Weka 3.6, and EM gave other figures up to 3.6.9."
    elif rerun.scheme.name == "Cobweb" and paste.fields and not paste.find("=== Clustering model"):
        yield "an old release: this is the layout of Weka 3.6, and Cobweb built other trees up to 3.7.12."


def _guesses(paste: Paste, rerun: Rerun, comparison: Comparison) -> Iterator[str]:
    differences = comparison.differences
    figures = [each.figures() for each in differences]
    name, own = (split_relation(each)[0] for each in (paste.relation, rerun.prepared.data.relation))
    if all(each == [] for each in figures):
        yield "only spaces, blank lines or line ends differ, which count under --exact."
    elif all("fold CV" in (each.pasted or "") for each in differences):
        yield "the folds had another seed. Give Weka's -s with --fold-seed."
    elif len(figures) == 1 and len(figures[0] or ()) == 1 and comparison.figures >= _ENOUGH_TO_AGREE:
        yield "all other figures agree, so this one may have been mistyped or edited."
    elif rerun.prepared.assumed:
        yield f"other data: the file may not have been through {', '.join(rerun.prepared.assumed)}."
    elif "Scheme" not in paste.fields:
        yield "the paste has no Scheme line, so --scheme, --ignore or the data may not be what was run."
    elif not paste.lists_attributes:
        yield "the paste does not list its attributes. If some were ignored, name them with --ignore."
    elif rerun.prepared.test is not None and all(each.part == EVALUATION for each in differences):
        yield "other data: the model agrees, so the test file may be another."
    elif name and name != own:
        yield f"other data: the paste calls it {name[:60]!r}, and the file calls it {own[:60]!r}."
    elif any((each.pasted or "").startswith("Cluster 0:") for each in differences):
        yield "other data or another seed: the rows of the file may differ, or stand in another order."
    elif has_old_centroids(paste):
        yield "other data: SimpleKMeans of this older release finds the same clusters as today's."


def _is_in_last_digits(difference: Difference) -> bool:
    figures = difference.figures()
    return bool(figures) and all(
        math.isclose(float(one), float(other), rel_tol=_LAST_DIGITS) for one, other in figures or ()
    )
