"""The likely reasons for a difference, where the paste or the run gives one away."""

import math

from wekaclust.verify.comparison import EVALUATION, HEADER, Comparison, Difference
from wekaclust.verify.paste import Paste
from wekaclust.verify.relation import original_name
from wekaclust.verify.releases import has_mean_mode, has_old_centroids
from wekaclust.verify.rerun import Rerun

_DOCUMENTED = "differs from Weka: "
_LAST_DIGITS = 1e-9
_FIGURES_TO_SUSPECT_A_TYPO = 10  # among so many, a lone wrong figure is unlikely to come from another run


def likely_causes(paste: Paste, rerun: Rerun, comparison: Comparison, notes: list[str]) -> list[str]:
    """Other data explains everything, so it stands alone. A guess is made only where no firmer cause is found."""
    if not comparison.differences:
        return []
    if other_data := _other_data(paste, rerun, comparison):
        return [other_data]
    causes = [f"wekaclust {text}" for text in dict.fromkeys(notes) if text.startswith(_DOCUMENTED)]
    if old_release := _old_release(paste, rerun):
        causes.append(old_release)
    if all(map(_is_in_last_digits, comparison.differences)):
        causes.append(
            "only the last digits differ, as when the data was saved with fewer decimals or another release adds in"
            f" another order. --tolerance {_LAST_DIGITS:g} accepts that."
        )
    if causes:
        return causes
    guess = _guess(paste, rerun, comparison)
    return [guess] if guess else []


def _other_data(paste: Paste, rerun: Rerun, comparison: Comparison) -> str | None:
    data = rerun.prepared.data.without_index()
    sizes = []
    for label, own in (("Instances", len(data)), ("Attributes", len(data.attributes))):
        stated = paste.number(label)
        if stated is not None and stated != own:
            sizes.append(f"{stated} {label.lower()} where the file has {own}")
    lines = [each.pasted or "" for each in comparison.differences if each.part == HEADER]
    if sizes:
        return f"other data: the paste has {', and '.join(sizes)}."
    if any("supplied" in line for line in lines):
        return "other data: the test file has another number of rows."
    if any(not line.startswith("Test") for line in lines):
        return "other data: the attributes have other names, or another order."
    return None


def _old_release(paste: Paste, rerun: Rerun) -> str | None:
    line = f"{paste.value('Scheme')} "
    if has_mean_mode(paste):
        return "an old release: this is the layout of Weka 3.5 or earlier, whose figures cannot always be matched."
    if rerun.scheme.name == "EM" and "Scheme" in paste.fields and " -K " not in line:
        return "an old release: the Scheme line has no -K, and EM gave other figures up to Weka 3.6.9 and 3.7.10."
    if rerun.scheme.name == "EM" and paste.find("Number of clusters") and not paste.find("Number of iterations"):
        return "an old release: this is the layout of Weka 3.6, and EM gave other figures up to 3.6.9."
    if rerun.scheme.name == "Cobweb" and paste.fields and not paste.find("=== Clustering model"):
        return "an old release: this is the layout of Weka 3.6, and Cobweb built other trees up to 3.7.12."
    return None


def _guess(paste: Paste, rerun: Rerun, comparison: Comparison) -> str | None:
    differences = comparison.differences
    figures = [each.figures() for each in differences]
    is_one_figure = len(figures) == 1 and len(figures[0] or ()) == 1
    name = original_name(paste.relation)
    own = original_name(rerun.prepared.data.relation)
    if all(each == [] for each in figures):
        return "only spaces, blank lines or line ends differ, which count under --exact."
    if all("fold CV" in (each.pasted or "") for each in differences):
        return "the folds had another seed. Give Weka's -s with --fold-seed."
    if is_one_figure and comparison.figures >= _FIGURES_TO_SUSPECT_A_TYPO:
        return "all other figures agree, so this one may have been mistyped or edited."
    if rerun.prepared.assumed:
        return f"other data: the file may not have been through {', '.join(rerun.prepared.assumed)}."
    if "Scheme" not in paste.fields:
        return "the paste has no Scheme line, so --scheme, --ignore or the data may not be what was run."
    if not paste.lists_attributes:
        return "the paste does not list its attributes. If some were ignored, name them with --ignore."
    if rerun.prepared.test is not None and all(each.part == EVALUATION for each in differences):
        return "other data: the model agrees, so the test file may be another."
    if name and name != own:
        return f"other data: the paste calls it {name[:60]!r}, and the file calls it {own[:60]!r}."
    if any((each.pasted or "").startswith("Cluster 0:") for each in differences):
        return "other data or another seed: the rows of the file may differ, or stand in another order."
    if has_old_centroids(paste):
        return "other data: SimpleKMeans of this older release finds the same clusters as today's."
    return None


def _is_in_last_digits(difference: Difference) -> bool:
    figures = difference.figures()
    if not figures:
        return False
    return all(math.isclose(float(one), float(other), rel_tol=_LAST_DIGITS) for one, other in figures)
