"""Labelled shapes, drawn from a seed, and the adjusted Rand index of a scheme on them. The label -1 is noise."""

import numpy as np

import wekaclust
from tests.support import SHAPES


def round_clusters(draw, rows, dimensions, count, gap):
    """Unit normals, each `gap` from an earlier one and no nearer to any. At 5 or less they touch."""
    centres = [np.zeros(dimensions)]
    while len(centres) < count:
        step = draw.normal(size=dimensions)
        centre = centres[draw.integers(len(centres))] + gap * step / np.linalg.norm(step)
        centres += [centre] * bool(np.linalg.norm(centre - centres, axis=1).min() > 0.999 * gap)
    labels = draw.integers(count, size=rows)
    return np.array(centres)[labels] + draw.normal(size=(rows, dimensions)), labels


def balls(draw, rows, dimensions, count, gap):
    """Evenly filled, of radius 1, at the corners of a simplex."""
    labels, directions = draw.integers(count, size=rows), draw.normal(size=(rows, dimensions))
    corners = np.vstack([np.eye(dimensions), np.full(dimensions, (1 - (dimensions + 1) ** 0.5) / dimensions)])
    radii = draw.random((rows, 1)) ** (1 / dimensions) / np.linalg.norm(directions, axis=1, keepdims=True)
    return corners[labels] * gap / 2**0.5 + directions * radii, labels


def rings(draw, rows):
    labels, angles = (draw.random(rows) < 2 / 3).astype(int), draw.uniform(0, 2 * np.pi, rows)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return circle * (1 + labels[:, None]) + 0.07 * draw.normal(size=(rows, 2)), labels


def moons(draw, rows):
    labels, angles = draw.integers(2, size=rows), draw.uniform(0, np.pi, rows)
    arcs = np.column_stack([np.cos(angles) + labels, np.sin(angles) * (1 - 2 * labels) + labels / 2])
    return arcs + 0.05 * draw.normal(size=(rows, 2)), labels


def with_noise(draw, points, labels, share=0.1):
    noise = draw.uniform(points.min(axis=0), points.max(axis=0), (int(share * len(points)), points.shape[1]))
    order = draw.permutation(len(points) + len(noise))
    return np.vstack([points, noise])[order], np.append(labels, [-1] * len(noise))[order]


def public(name):
    """From the shared folder; the test is skipped without it."""
    import pytest

    data = wekaclust.read(next(SHAPES.glob(f"{name}*.arff"), None) or pytest.skip("the public shapes are absent"))
    classes = np.array([-1 if label == "noise" else place for place, label in enumerate(data.attributes[-1].labels)])
    return data.values[:, :-1], classes[data.values[:, -1].astype(int)]


def adjusted_rand(found, labels):
    """Noise rows are left out, and each unclustered row is a cluster of its own."""
    found, labels = np.where(found < 0, -1 - np.arange(len(found)), found)[labels >= 0], labels[labels >= 0]
    clusters = np.unique(found, return_inverse=True)[1]
    np.add.at(counts := np.zeros((clusters.max() + 1, labels.max() + 1), dtype=np.int64), (clusters, labels), 1)
    pairs, of_rows, of_columns = ((each * (each - 1.0)).sum() for each in (counts, counts.sum(1), counts.sum(0)))
    expected = of_rows * of_columns / (len(labels) * (len(labels) - 1))
    return (pairs - expected) / ((of_rows + of_columns) / 2 - expected)


def score(scheme, points, labels):
    """With the true number of clusters, for a scheme that takes one."""
    takes_count = scheme.split()[0] in ("BIRCH", "CURE", "CHAMELEON", "SOM")
    line = f"{scheme} -N {len(np.unique(labels[labels >= 0]))}" if takes_count else scheme
    return adjusted_rand(wekaclust.parse(line).fit(wekaclust.Dataset.from_array(points)).labels, labels)
