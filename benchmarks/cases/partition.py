"""k-means and EM against scikit-learn."""

import warnings
from functools import partial

import wekaclust
from benchmarks.against_libraries import AgainstLibrary, scaled
from benchmarks.datasets import blobs
from benchmarks.harness import Measured, Target, in_turn


def kmeans(spread):
    from sklearn.cluster import KMeans

    values, scheme = blobs(1_000_000, 20, 20, spread), wekaclust.parse("SimpleKMeans -N 20")
    model, unit_values = scheme.fit(wekaclust.Dataset.from_array(values)), scaled(values)
    peer = KMeans(20, init=model.space.coordinates(model.starts.values), n_init=1, tol=0, max_iter=500)
    ours, theirs = in_turn(lambda: scheme.fit(wekaclust.Dataset.from_array(values)), lambda: peer.fit(unit_values), 3)
    assert peer.n_iter_ == model.iterations
    return Measured(f"scikit-learn, {peer.n_iter_} iterations", theirs, ours)


def em_iterations():
    """The time of 30 iterations: that of a fit with 31, less that of a fit with one."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    values = blobs(100_000, 20, 20)

    def ours(iterations):
        assert wekaclust.run(f"EM -N 20 -K 1 -ll-iter -1e9 -I {iterations}", values).model.iterations == iterations

    def theirs(iterations):
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            GaussianMixture(20, covariance_type="diag", tol=0, max_iter=iterations, init_params="random_from_data").fit(
                values
            )

    long, short = (in_turn(partial(ours, count), partial(theirs, count), 3) for count in (31, 1))
    return Measured("scikit-learn", long[1] - short[1], long[0] - short[0])


CASES = [
    AgainstLibrary("k-means fit, 1,000,000 x 20, k = 20", Target(3), lambda: kmeans(1.5)),
    AgainstLibrary("k-means fit, 1,000,000 x 20, tight, k = 20", Target(3), lambda: kmeans(0.75)),
    AgainstLibrary("30 EM iterations, 100,000 x 20, k = 20", Target(2), em_iterations),
]
