"""How older releases and other locales print the same results."""

import re

from wekaclust.compat.numbers import fixed
from wekaclust.fitting.base import Model
from wekaclust.verify.paste import Paste

_REWORDINGS = [
    (re.compile(old), new)
    for old, new in (
        (r"^Final\s+cluster\s+centroids", "Cluster centroids"),
        (r"^Initial\s+staring", "Initial starting"),
        (r"^Unclustered\s+Instances", "Unclustered instances"),
        (r"^DBScan\s+clustering", "DBSCAN clustering"),
        (r"^(?:Index|Distance-type):\s*(?:weka\.\S+)?$", ""),
        (r"^(T[12]\s+radius:\s*\d+),", r"\1."),
        (r"^(Test\s+mode:\s*user\s+supplied\s+test\s+set):\s*size\s+unknown.*", ""),
    )
]
# How those lines begin, so that most lines are spared the patterns.
_REWORDED_STARTS = ("Final", "Initial", "Unclustered", "DBScan", "Index", "Distance", "T")


def in_common_words(text: str) -> str:
    """A line as all releases would have it, or nothing if only some have it."""
    if text.startswith(_REWORDED_STARTS):
        for old, new in _REWORDINGS:
            text = old.sub(new, text)
    return text


def has_old_centroids(paste: Paste) -> bool:
    """Whether this is SimpleKMeans before 3.7.12, which has whole sizes and rounds a tie in a centroid upwards."""
    is_old_table = paste.find("Attribute Full Data") and paste.find(r"(?:\(\d+\)\s*){2,}$")
    return bool(is_old_table or has_mean_mode(paste)) and not paste.find("Initial starting")


def has_mean_mode(paste: Paste) -> bool:
    """Whether this is SimpleKMeans of Weka 3.5 or earlier, which lists each centroid on a line."""
    return bool(paste.find("Mean/Mode:"))


def in_mean_mode_layout(report: str, model: Model) -> str:
    """The report with the table of SimpleKMeans -V turned into the lines of Weka 3.5: two for each cluster."""
    table = re.search(r"(?s)Final cluster centroids:\n.*?\n\n\n", report)
    if not table:
        return report
    centres = model.centre_values()
    if centres is None:
        return report
    spread_lines = [line for line in table[0].split("\n") if re.match(r" +(\+/-|--)", line)]
    spreads = [line.replace("+/-", " ").split() for line in spread_lines]  # for each numeric attribute
    lines = ["Cluster centroids:"]
    for cluster, centre in enumerate(model.by_attribute(centres)):
        own = (row[cluster + 1] for row in spreads)  # the first column is of the full data
        values = [value if isinstance(value, str) else fixed(value, 4) for value in centre.values()]
        deviations = ["N/A" if attribute.labels else next(own, "") for attribute in model.attributes]
        lines += [f"Cluster {cluster}", f"Mean/Mode: {' '.join(values)}", f"Std Devs: {' '.join(deviations)}"]
    return report.replace(table[0], "\n".join([*lines, ""]))
