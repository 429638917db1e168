"""Seeded data, written once under build/benchmarks."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.harness import ROOT

FOLDER = ROOT / "build" / "benchmarks"


def blobs(rows, columns, centres, spread=1.5, seed=0):
    """Round normal clusters whose centres are standard normal, so that they overlap."""
    draw = np.random.default_rng(seed)
    means = draw.normal(size=(centres, columns))
    return (means[draw.integers(centres, size=rows)] + spread * draw.normal(size=(rows, columns))).round(4)


def blobs_file(rows, columns, centres, spread=1.5):
    path = FOLDER / f"blobs-{rows}x{columns}-{centres}-{spread}.arff"
    if not path.exists():
        # In a process of its own, because a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_write_blobs, path, rows, columns, centres, spread).result()
    return path


def _write_blobs(path, *shape):
    values = blobs(*shape)
    header = "".join(f"@attribute a{column} numeric\n" for column in range(values.shape[1]))
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(
        draft := path.with_suffix(".part"), values, "%.4f", ",", header=f"@relation blobs\n{header}@data", comments=""
    )
    draft.replace(path)
