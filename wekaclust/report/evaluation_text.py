"""Cluster counts, the log likelihood and classes to clusters, as Weka prints them."""

import numpy as np

from wekaclust.compat.numbers import aligned, digit_count, fixed, java_double
from wekaclust.evaluation.class_mapping import NO_CLASS
from wekaclust.evaluation.evaluation import ClassesToClusters, Evaluation


def evaluation_text(evaluation: Evaluation, on_command_line: bool = False) -> str:
    """The Explorer and Weka's command line differ here by one blank line and one capital letter."""
    rows = len(evaluation.rows)
    cluster_width = digit_count(len(evaluation.counts))
    count_width = digit_count(rows)
    text = "Clustered Instances\n" if on_command_line else "Clustered Instances\n\n"
    for cluster, count in enumerate(evaluation.counts.tolist()):
        if count:
            percentage = aligned(count / (rows - evaluation.unclustered) * 100, 3, 0)
            text += f"{cluster:>{cluster_width}}      {count:>{count_width}} ({percentage}%)\n"
    if evaluation.unclustered:
        instances = "Instances" if on_command_line else "instances"
        text += f"\nUnclustered {instances} : {evaluation.unclustered}"
    if evaluation.log_likelihood is not None:
        text += f"\n\nLog likelihood: {fixed(evaluation.log_likelihood, 5)}\n"
    if evaluation.classes:
        text += _classes_text(evaluation.classes, rows)
    return text


def _classes_text(classes: ClassesToClusters, rows: int) -> str:
    labels = classes.attribute.labels
    shown = np.flatnonzero(classes.counts.any(axis=1)).tolist()  # the clusters that have rows with a class
    number_width = digit_count(len(classes.counts))
    width = max(digit_count(classes.counts.max()), number_width)

    def cells(numbers: list[int]) -> str:
        return "".join(f" {number:>{width}}" for number in numbers)

    lines = ["", "", f"Class attribute: {classes.attribute.name}", "Classes to Clusters:", ""]
    lines.append(f"{cells(shown)}  <-- assigned to cluster")
    for label, counts in zip(labels, classes.counts[shown].T.tolist(), strict=True):
        lines.append(f"{cells(counts)} | {label}")
    lines.append("")
    for cluster in shown:
        mapped = classes.mapping[cluster]
        label = "No class" if mapped == NO_CLASS else labels[mapped]
        lines.append(f"Cluster {cluster:>{number_width}} <-- {label}")
    rate = aligned(classes.incorrect / rows * 100, 8, 4)
    lines += ["", f"Incorrectly clustered instances :\t{java_double(classes.incorrect)}\t{rate} %", ""]
    return "\n".join(lines)
