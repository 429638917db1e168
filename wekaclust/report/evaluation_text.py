"""Cluster counts, the log likelihood and classes to clusters, as Weka prints them."""

import numpy as np

from wekaclust.compat.numbers import aligned, digit_count, fixed, java_double
from wekaclust.evaluation.class_mapping import NO_CLASS
from wekaclust.evaluation.evaluation import ClassesToClusters, Evaluation


def evaluation_text(evaluation: Evaluation, on_command_line: bool = False) -> str:
    rows, clusters = len(evaluation.rows), len(evaluation.counts)
    text = "Clustered Instances\n" if on_command_line else "Clustered Instances\n\n"
    for cluster, count in enumerate(evaluation.counts.tolist()):
        if count:
            percentage = aligned(count / (rows - evaluation.unclustered) * 100, 3, 0)
            text += f"{cluster:>{digit_count(clusters)}}      {count:>{digit_count(rows)}} ({percentage}%)\n"
    if evaluation.unclustered:
        text += f"\nUnclustered {'Instances' if on_command_line else 'instances'} : {evaluation.unclustered}"
    if evaluation.log_likelihood is not None:
        text += f"\n\nLog likelihood: {fixed(evaluation.log_likelihood, 5)}\n"
    return text + (_classes_text(evaluation.classes, rows) if evaluation.classes else "")


def _classes_text(classes: ClassesToClusters, rows: int) -> str:
    labels, number_width = classes.attribute.labels, digit_count(len(classes.counts))
    shown = np.flatnonzero(classes.counts.any(axis=1)).tolist()
    width = max(digit_count(classes.counts.max()), number_width)

    def cells(numbers: list[int]) -> str:
        return "".join(f" {number:>{width}}" for number in numbers)

    lines = ["", "", f"Class attribute: {classes.attribute.name}", "Classes to Clusters:", ""]
    lines.append(f"{cells(shown)}  <-- assigned to cluster")
    lines += [f"{cells(row)} | {label}" for label, row in zip(labels, classes.counts[shown].T.tolist(), strict=True)]
    lines.append("")
    for cluster in shown:
        mapped = classes.mapping[cluster]
        lines.append(f"Cluster {cluster:>{number_width}} <-- {'No class' if mapped == NO_CLASS else labels[mapped]}")
    rate = aligned(classes.incorrect / rows * 100, 8, 4)
    lines += ["", f"Incorrectly clustered instances :\t{java_double(classes.incorrect)}\t{rate} %", ""]
    return "\n".join(lines)
