"""KMedoids."""

from dataclasses import dataclass

from wekaclust.clusterers.base import Clusterer
from wekaclust.clusterers.medoids.medoids import MedoidModel, Medoids, prepare
from wekaclust.clusterers.medoids.pam import DistanceMatrix, build, swap_best, swap_eagerly
from wekaclust.compat.random import JavaRandom
from wekaclust.data.dataset import Dataset
from wekaclust.distance.functions import Distance, distance_option
from wekaclust.progress import note
from wekaclust.scheme.options import option, seed_option

FASTER_PAM, PAM = "FasterPAM", "PAM"


@dataclass(frozen=True, kw_only=True)
class KMedoids(Clusterer):
    """Choose the k rows with the least sum of distances to the others, by swaps (Kaufman and Rousseeuw, 1990).

    FasterPAM (Schubert and Rousseeuw, 2021) starts from random rows and swaps as soon as that pays. PAM starts from
    a greedy choice and makes only the best swap of each pass. Both hold the distances between all rows in memory.
    """

    clusters: int = option("-N", 2, "Number of clusters.", minimum=1)
    distance: Distance = distance_option()
    method: str = option("-method", FASTER_PAM, "How the medoids are searched for.", choices=(FASTER_PAM, PAM))
    max_iterations: int = option("-I", 500, "Most passes over the rows.", minimum=1)
    seed: int = seed_option(1)

    def fit(self, data: Dataset) -> MedoidModel:
        training = prepare(self.name, data, self.distance)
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
