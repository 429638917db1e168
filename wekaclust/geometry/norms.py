"""The ways in which differences add up to a distance, and what each offers to the methods."""

from typing import NamedTuple

from wekaclust.geometry import blocks


class Offers(NamedTuple):
    """Every distance gives pairs. A method asks here for anything more, and never which distance it has."""

    coordinates: bool = False  # rows are points, and a box around some of them bounds their distances: a k-d tree works
    products: bool = False  # a reduced distance is a sum of squares: matrix products and Ward's method work
    means: bool = False  # it is the root of that sum, so a cluster's mean is its best centre and k-means converges
    medians: bool = False  # a cluster's median is its best centre


class Norm(NamedTuple):
    name: str  # in a model file
    code: int  # for kernels
    offers: Offers


EUCLIDEAN = Norm("euclidean", blocks.EUCLIDEAN, Offers(coordinates=True, products=True, means=True))
SQUARED_EUCLIDEAN = Norm("squared euclidean", blocks.SQUARED_EUCLIDEAN, Offers(coordinates=True, products=True))
MANHATTAN = Norm("manhattan", blocks.MANHATTAN, Offers(coordinates=True, medians=True))
CHEBYSHEV = Norm("chebyshev", blocks.CHEBYSHEV, Offers(coordinates=True))
MINKOWSKI = Norm("minkowski", blocks.MINKOWSKI, Offers(coordinates=True))
GIVEN = Norm("given", blocks.GIVEN, Offers())  # looked up, not computed
NORMS = (EUCLIDEAN, SQUARED_EUCLIDEAN, MANHATTAN, CHEBYSHEV, MINKOWSKI, GIVEN)


def norm_of(axes: blocks.Axes) -> Norm:
    return next(norm for norm in NORMS if norm.code == axes.metric)
