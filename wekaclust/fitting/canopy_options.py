"""The options that SimpleKMeans passes on to Canopy. They stand apart so that k-means need not load Canopy."""

from wekaclust.scheme.options import option


def candidates_option() -> int:
    return option("-max-candidates", 100, "Most candidate canopies at one time. Raise it to find more.", minimum=1)


def pruning_option() -> int:
    return option("-periodic-pruning", 10000, "Rows between prunings of the candidate canopies.", minimum=1)


def density_option() -> float:
    return option("-min-density", 2.0, "Fewest rows that a canopy needs. Lower it to keep small canopies.")


def t1_option() -> float:
    return option("-t1", -1.25, "Radius within which a row belongs to a canopy; if negative, that multiple of T2.")


def t2_option() -> float:
    return option("-t2", -1.0, "Radius within which a row joins a canopy; if negative, set from the data's spread.")
