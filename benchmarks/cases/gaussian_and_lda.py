"""GaussianMixture and LDA, which Weka lacks, against scikit-learn."""

from dataclasses import replace

import numpy as np

import wekaclust
from benchmarks.against_libraries import AgainstLibrary
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


def timed(scheme, data, fit_peer):
    """The times, and our model."""
    models = []
    ours, theirs = in_turn(lambda: models.append(wekaclust.parse(scheme).fit(data)), fit_peer, 1)
    return Measured("scikit-learn", theirs, ours), models[0]


def gaussian_mixture():
    """Each starts from its own k-means, and both stop by our rule."""
    from sklearn.mixture import GaussianMixture

    values, peer = blobs(100_000, 10, 8, spread=1), GaussianMixture(8, tol=1e-6, max_iter=500, random_state=0)
    measured, model = timed("GaussianMixture -N 8", wekaclust.Dataset.from_array(values), lambda: peer.fit(values))
    assert model.chosen.log_likelihood / len(values) >= peer.score(values) - 1e-5
    return measured


def lda():
    """We run until we converge. scikit-learn makes its default 10 passes, on all cores, and ends no better."""
    from scipy.sparse import csr_matrix
    from sklearn.decomposition import LatentDirichletAllocation

    draw = np.random.default_rng(0)
    topics = draw.dirichlet([0.05] * 2_000, 10)
    values = np.array([draw.multinomial(100, mix @ topics) for mix in draw.dirichlet([0.2] * 10, 10_000)], dtype=float)
    dense, counts = wekaclust.Dataset.from_array(values), csr_matrix(values)
    peer = LatentDirichletAllocation(10, n_jobs=-1, random_state=0)
    measured, model = timed("LDA -N 10", replace(dense, cells=dense.sparse_cells()), lambda: peer.fit(counts))
    assert model.perplexity <= peer.bound_
    return measured


CASES = [
    AgainstLibrary("GaussianMixture fit, 100,000 x 10, k = 8", Target(2), gaussian_mixture),
    AgainstLibrary("LDA fit, 10,000 x 2,000, 10 topics", Target(2), lda),
]
