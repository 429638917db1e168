"""`python -m benchmarks.defaults` prints the adjusted Rand index of default settings on shapes not used to set them."""

import logging
from functools import partial

import numpy as np

from tests import shapes

SCHEMES, SEEDS = ("DENCLUE", "STING", "WaveCluster", "CLIQUE", "CHAMELEON", "CURE", "BIRCH", "SOM"), range(100, 107)


def round_clusters(*shape):
    return lambda draw: shapes.round_clusters(draw, *shape)


SETS = {
    "300 x 3, three round, 5 deviations apart": round_clusters(300, 3, 3, 5),
    "300 x 3, three round, 4 apart": round_clusters(300, 3, 3, 4),
    "3,000 x 3, six round, 4.5 apart": round_clusters(3000, 3, 6, 4.5),
    "800 x 2, four round, 5 apart": round_clusters(800, 2, 4, 5),
    "1,000 x 5, three round, 6 apart": round_clusters(1000, 5, 3, 6),
    "600 x 3, four touching balls": partial(shapes.balls, rows=600, dimensions=3, count=4, gap=2.05),
    "1,500 x 2, two rings": partial(shapes.rings, rows=1500),
    "5,000 x 2, two moons in noise": lambda draw: shapes.with_noise(draw, *shapes.moons(draw, 5000)),
}


def main():
    logging.disable()
    print(f"| Median (worst) of {len(SEEDS)} | {' | '.join(SCHEMES)} |\n|---|{'---|' * len(SCHEMES)}")
    for title, make in SETS.items():
        scores = [[shapes.score(name, *make(np.random.default_rng(seed))) for seed in SEEDS] for name in SCHEMES]
        print(
            f"| {title} | {' | '.join(f'{np.median(each):z.2f} ({min(each):z.2f})' for each in scores)} |", flush=True
        )


if __name__ == "__main__":
    main()
