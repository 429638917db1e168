"""KMedoids: its options, and the choice between PAM and FasterPAM."""

from dataclasses import dataclass

from wekaclust.clusterers.kmedoids.pam import DistanceMatrix, build, swap_best, swap_eagerly
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import NOMINAL, NUMERIC, Dataset
from wekaclust.fitting.base import Clusterer
from wekaclust.fitting.checks import USES_WEIGHTS, Needs
from wekaclust.fitting.medoids import MedoidModel, Medoids
from wekaclust.fitting.preparation import prepare
from wekaclust.geometry.distances import Distance, distance_option
from wekaclust.progress import note
from wekaclust.scheme.options import option, seed_option

FASTER_PAM = "FasterPAM"
PAM = "PAM"


@dataclass(frozen=True, kw_only=True)
class KMedoids(Clusterer):
    """Choose the k rows with the least sum of distances to the others, by swaps (Kaufman and Rousseeuw, 1990).

    FasterPAM (Schubert and Rousseeuw, 2021) starts from random rows and swaps as soon as that pays. PAM starts from
    a greedy choice and makes only the best swap of each pass. Both hold the distances between all rows in memory.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option()
    method: str = option(
        "-method",
        FASTER_PAM,
        "How to search. PAM is slower, but needs no seed and matches textbook results.",
        choices=(FASTER_PAM, PAM),
    )
    max_iterations: int = option(
        "-I", 500, "Most passes over the rows. Raise it if a note says that the search stopped early.", minimum=1
    )
    seed: int = seed_option(1)

    def needs(self) -> Needs:
        return Needs((NUMERIC, NOMINAL), USES_WEIGHTS)

    def fit(self, data: Dataset) -> MedoidModel:
        training = prepare(self, data)
        matrix = DistanceMatrix(training.rows, training.space)
        if self.method == PAM:
            medoids = build(matrix, self.clusters)
            has_settled = swap_best(matrix, medoids, self.max_iterations)
        else:
            medoids = Medoids.drawn(training, self.clusters, JavaRandom(self.seed))
            has_settled = swap_eagerly(matrix, medoids, self.max_iterations)
        if not has_settled:
            note(f"{self.name} stopped at -I {self.max_iterations}, and further swaps may lower the cost.")
        return MedoidModel.of(self, self.clusters, training, medoids)
