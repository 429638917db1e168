"""DENCLUE and SOM against their definitions. test_shapes.py checks which clusters they find."""

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.neighbors import KernelDensity

import wekaclust
from tests import shapes
from tests.support import IRIS, fisher_iris, refusal, report
from wekaclust.clusterers import som
from wekaclust.clusterers.denclue import Landscape

WIDTH = 0.3


def kernels(points, rows):
    distances = cdist(points, rows) / WIDTH
    return np.exp(-(distances**2) / 2) * (distances < 4)


def test_denclue_equals_the_naive_version(both_forms):
    rows = shapes.round_clusters(np.random.default_rng(0), 150, 2, 3, 6)[0]
    level = 2.5
    landscape = Landscape.of(rows, WIDTH, 500)
    ends = rows.copy()
    summits = np.zeros(150)
    densities = np.exp(KernelDensity(bandwidth=WIDTH).fit(rows).score_samples(rows)) * 150 * 2 * np.pi * WIDTH**2
    assert np.allclose(landscape.densities, densities, rtol=2e-3)
    for row, end in enumerate(ends):
        step = np.inf
        while np.linalg.norm(step) >= WIDTH / 100:
            weights = kernels([end], rows)[0]
            summits[row] = weights.sum()
            step = weights @ rows / summits[row] - end
            end += step
    together = cdist(ends, ends) < WIDTH / 2
    is_dense = kernels(rows, rows).sum(axis=1) >= level
    attractors = connected_components(together)[1]
    clusters = connected_components(together | ((cdist(rows, rows) < 2 * WIDTH) & is_dense & is_dense[:, None]))[1]
    is_noise = np.array([summits[attractors == each].max() < level for each in attractors])
    labels = landscape.labels(level)
    assert np.array_equal(labels < 0, is_noise)
    assert 0 < is_noise.sum() < 75
    assert shapes.adjusted_rand(labels, np.where(is_noise, -1, clusters)) == 1


def test_rows_beyond_denclues_sample_follow_it():
    assert shapes.score("DENCLUE -sample 400", *shapes.round_clusters(np.random.default_rng(0), 5000, 2, 3, 9)) > 0.9


def test_soms_epoch_is_the_weighted_mean_of_all_rows(both_forms, small_pieces):
    draw = np.random.default_rng(0)
    lattice = draw.random((3, 5, 2))
    rows = draw.random((60, 2))
    places = np.argwhere(np.ones((3, 5)))
    weights = np.exp(-cdist(places, places[cdist(rows, lattice.reshape(-1, 2)).argmin(axis=1)], "sqeuclidean") / 4.5)
    found = som.batch_step(lattice, wekaclust.Dataset.from_array(rows), 1.5)
    assert np.allclose(found.reshape(-1, 2), weights @ rows / weights.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("options", "most_errors"), [("-W 8 -H 8", (0.105, 0.05)), ("-W 9 -H 4 -radius 0.3", (0.105, 1))]
)
def test_soms_errors_on_iris(options, most_errors):
    data = fisher_iris()
    model = wekaclust.parse(f"SOM {options}").fit(data)
    distances = cdist(model.space.coordinates(data.values), model.lattice.reshape(-1, 4))
    best, second = np.argwhere(model.hits >= 0)[distances.argsort(axis=1)[:, :2].T]
    assert model.errors == pytest.approx((distances.min(axis=1).mean(), (abs(best - second).max(axis=1) > 1).mean()))
    assert np.less_equal(model.errors, most_errors).all()
    assert np.array_equal(model.labels, distances.argmin(axis=1))
    corner = np.linalg.norm(model.lattice[[0, 1], [1, 0]] - model.lattice[0, 0], axis=1).mean()
    assert model.u_matrix()[0, 0] == pytest.approx(corner)


def test_sampled_epochs_lose_nothing(monkeypatch):
    data = wekaclust.Dataset.from_array(shapes.round_clusters(np.random.default_rng(0), 30_000, 3, 5, 5)[0])
    sampled = wekaclust.parse("SOM -W 12 -H 12").fit(data)
    monkeypatch.setattr(som, "_FEWEST_ROWS_PER_EPOCH", 10**9)
    assert sampled.errors[0] < 1.01 * wekaclust.parse("SOM -W 12 -H 12").fit(data).errors[0]


def test_the_map_is_printed_and_drawn(tmp_path):
    arguments = ("SOM -N 3 -W 5 -H 2 -c class -t", IRIS)
    lines = report(*arguments).partition("Rows in each unit:\n\n")[2].splitlines()[:2]
    assert [len(line.split()) for line in lines] == [5, 5]
    assert sum(int(word) for line in lines for word in line.split() if word != ".") == 150
    image = tmp_path / "map.svg"
    report("plot umatrix", *arguments, "--output", image)
    assert "Mean distance to the units beside" in image.read_text()
    assert "needs the map of SOM" in refusal("plot umatrix CURE -c class -t", IRIS, "--output", image)
