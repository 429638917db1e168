"""The shortcuts of Lloyd's iteration, against an iteration that takes none."""

import numpy as np
import pytest

from wekaclust.clusterers.kmeans import lloyd
from wekaclust.data.dataset import NOMINAL, Attribute, Dataset
from wekaclust.data.statistics import Groups, tally
from wekaclust.geometry.distances import EuclideanDistance


def without_shortcuts(data, space, centres, order):
    labels = np.zeros(len(data), dtype=np.int64)
    for iteration in range(1, 501):
        previous = labels
        labels = space.reduced_distances(centres, data).argmin(axis=0)
        centres = tally(data, Groups(labels, order, len(centres))).centres()[np.unique(labels)]
        if np.array_equal(labels, previous) or iteration == 500:  # with missing values it may cycle
            break
    return centres, iteration


def shaped(shape, draw, count):
    values = draw.normal(size=(count, 3)) + draw.integers(3, size=(count, 1))
    if shape == "lattice":
        return Dataset.from_array(draw.integers(12, size=(count, 2)) * 0.1)
    if shape == "far from 0":
        return Dataset.from_array(values + 1e11)
    if shape == "missing values":
        return Dataset.from_array(np.where(draw.random(values.shape) < 0.2, np.nan, values))
    if shape == "weights":
        return Dataset.from_array(values, weights=draw.random(count))
    if shape == "mixed":
        values[:, 1] = draw.integers(3, size=count)
        return Dataset.from_array(values, ["x", Attribute("c", NOMINAL, tuple("abc")), "y"])
    return Dataset.from_array(values)


@pytest.mark.parametrize("shape", ["blobs", "lattice", "far from 0", "missing values", "weights", "mixed"])
def test_the_shortcuts_change_no_bit(shape, compiled, threads, monkeypatch):
    monkeypatch.setattr(lloyd, "CELLS_WORTH_SCREENING", 0)
    threads(2)
    for seed in range(25):
        draw = np.random.default_rng(seed)
        data = shaped(shape, draw, int(draw.integers(30, 3000)))
        space = EuclideanDistance(raw=seed % 3 == 0).fit(data)
        clusters = int(draw.integers(1, 14))
        order = draw.permutation(len(data))
        starts = data.values[order[:clusters]]
        centres, iterations = without_shortcuts(data, space, starts, order)
        converged = lloyd.Lloyd(data, space, clusters).run(starts, order, 500)
        assert converged.iterations == iterations
        assert np.array_equal(converged.centres, centres, equal_nan=True)


def test_close_calls_go_to_the_exact_centres(compiled, monkeypatch):
    recounts = []
    recount = lloyd.Lloyd._recount
    monkeypatch.setattr(lloyd.Lloyd, "_recount", lambda self: recounts.append(1) or recount(self))

    def count_recounts(shape):
        data = shaped(shape, np.random.default_rng(1), 3000)
        recounts.clear()
        iterations = (
            lloyd.Lloyd(data, EuclideanDistance().fit(data), 8).run(data.values[:8], np.arange(3000), 99).iterations
        )
        return len(recounts) / iterations

    assert count_recounts("blobs") < 0.25 < 0.75 < count_recounts("far from 0")
