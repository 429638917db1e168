"""The one preparation of training rows: check them, fill missing values and scale them, as a scheme needs."""

from functools import cached_property

import numpy as np

from wekaclust.arrays import Floats, Ints
from wekaclust.compat.numbers import LARGEST_DOUBLE
from wekaclust.data.dataset import Dataset
from wekaclust.data.finite import refuse_large
from wekaclust.data.statistics import Tally, whole_tally
from wekaclust.errors import DataError, OptionError
from wekaclust.filters.missing import Fills
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import Needs, check_training_data, refuse_single_row
from wekaclust.geometry.space import Space


def prepare(scheme: Clusterer, data: Dataset, needs: Needs | None = None) -> "Training":
    """Refuse rows that do not suit the scheme's `needs()`, or these needs in their place."""
    needs = needs or scheme.needs()
    distance = scheme.own_distance()
    if needs.means and not distance.offers.means:
        raise OptionError(f"{scheme.name}: -A must be EuclideanDistance, not {distance.name}.")
    check_training_data(scheme.name, data, needs)
    if needs.squares or (distance.raw and not scheme.is_wekas):
        refuse_large(scheme.name, data, squared=True)
    if needs.deviations:
        refuse_single_row(scheme.name, data)
    return Training(scheme, data, needs)


class Training:
    """Checked rows. Each step is taken when its result is first asked for, so a scheme pays only for what it uses."""

    def __init__(self, scheme: Clusterer, data: Dataset, needs: Needs) -> None:
        self.scheme = scheme
        self.data = data
        self._needs = needs

    @cached_property
    def _tally_as_given(self) -> Tally:
        return whole_tally(self.data)

    @cached_property
    def fills(self) -> Fills:
        return Fills.learn(self.data, self._tally_as_given) if self._needs.filling else Fills.none(self.data)

    @cached_property
    def filled(self) -> Dataset:
        return self.fills.apply(self.data)

    @cached_property
    def whole(self) -> Tally:
        """Of the filled rows."""
        return self._tally_as_given if self.filled is self.data else whole_tally(self.filled)

    @cached_property
    def numbers(self) -> Ints:
        """Of the rows of a weight above 0."""
        return np.flatnonzero(self.data.weights)

    @cached_property
    def rows(self) -> Dataset:
        """Those rows, filled, from which the clusters are made."""
        return self.filled if len(self.numbers) == len(self.data) else self.filled.take(self.numbers)

    @cached_property
    def space(self) -> Space:
        distance = self.scheme.own_distance()
        if self.scheme.is_wekas:
            return distance.fit(self.filled)
        # An attribute without labels cannot be filled, and would set every row apart even from itself.
        unfilled = set(np.flatnonzero(np.isnan(self.fills.values)).tolist())
        extremes = self.filled.extremes
        space = distance.space(self.filled, extremes.lowest, extremes.highest, unfilled)
        self._refuse_overflow(space)
        return space

    @cached_property
    def points(self) -> Floats:
        """The coordinates of the filled rows."""
        if self._needs.means and not len(self.space.axes.columns):
            raise OptionError(f"{self.scheme.name}: the distance's -R leaves no attribute.")
        return self.space.coordinates(self.filled.values)

    def _refuse_overflow(self, space: Space) -> None:
        if space.greatest_by_powers() * self.data.total_weight > LARGEST_DOUBLE / 2:
            cause = f"distances of order {space.axes.order:g} would overflow"
            raise DataError(f"{self.scheme.name}: {cause}. Choose a -P nearer to 1.")
