"""Which class each cluster stands for: an assignment problem, with Weka's choice among equally good answers."""

from collections import deque

import numpy as np

from wekaclust.arrays import Bools, Ints

NO_CLASS = -1


def map_classes(counts: Ints) -> list[int]:
    """For a table of clusters x classes, the class of each cluster.

    No class is used twice, a pair needs a count above 0, and the mapped counts add up to the most possible. Of all
    such mappings this is the lexicographically smallest, with `NO_CLASS` before every class.
    """
    class_of, cluster_prices, class_prices = _solve(counts)
    # The best mappings are exactly those that use only tight pairs and leave nothing with a price unmapped.
    is_tight = (counts > 0) & (counts == cluster_prices[:, None] + class_prices)
    mapping = _Matching(class_of, is_tight, cluster_prices > 0, class_prices > 0)
    for cluster in range(len(counts)):
        choices = [NO_CLASS] * (not cluster_prices[cluster]) + np.flatnonzero(is_tight[cluster]).tolist()
        next(choice for choice in choices if mapping.fix(cluster, choice))
    return mapping.class_of


def _solve(counts: Ints) -> tuple[list[int], Ints, Ints]:
    """The Hungarian method: one best mapping, and prices that prove it so.

    A cluster's and a class's prices add up to at least their count, and to exactly that if they are mapped.
    Prices are never negative, and whatever is unmapped has the price 0.
    """
    clusters, classes = counts.shape
    class_of, cluster_of = [NO_CLASS] * clusters, [NO_CLASS] * classes
    cluster_prices, class_prices = counts.max(axis=1, initial=0), np.zeros(classes, dtype=np.int64)
    far = 2 * int(counts.sum()) + 1
    for root in np.flatnonzero(cluster_prices).tolist():
        tree, is_reached = [root], np.zeros(classes, dtype=bool)
        slack, via = cluster_prices[root] + class_prices - counts[root], np.full(classes, root)
        while True:
            nearest = int(np.where(is_reached, far, slack).argmin())
            cheapest = tree[cluster_prices[tree].argmin()]
            gives_up = is_reached[nearest] or cluster_prices[cheapest] <= slack[nearest]
            step = cluster_prices[cheapest] if gives_up else slack[nearest]
            cluster_prices[tree] -= step
            class_prices[is_reached] += step
            slack -= step
            if gives_up or cluster_of[nearest] == NO_CLASS:
                break
            is_reached[nearest] = True
            tree.append(holder := cluster_of[nearest])
            offered = cluster_prices[holder] + class_prices - counts[holder]
            is_better = ~is_reached & (offered < slack)
            slack[is_better], via[is_better] = offered[is_better], holder
        if gives_up:
            nearest, class_of[cheapest] = class_of[cheapest], NO_CLASS
        while nearest != NO_CLASS:
            taker = cluster_of[nearest] = int(via[nearest])
            class_of[taker], nearest = nearest, class_of[taker]
    return class_of, cluster_prices, class_prices


class _Matching:
    """Moves between best mappings, settling the clusters from the first to the last."""

    def __init__(self, class_of: list[int], is_tight: Bools, needs_class: Bools, needs_cluster: Bools) -> None:
        self.class_of = class_of
        self._classes_open = [np.flatnonzero(row).tolist() for row in is_tight]
        self._clusters_open = [np.flatnonzero(column).tolist() for column in is_tight.T]
        self._needs_class, self._needs_cluster = needs_class, needs_cluster
        self._cluster_of = [NO_CLASS] * len(needs_cluster)
        for cluster, mapped in enumerate(class_of):
            if mapped != NO_CLASS:
                self._cluster_of[mapped] = cluster

    def fix(self, cluster: int, choice: int) -> bool:
        """Give the cluster this class if a best mapping does so without changing the earlier clusters."""
        left_class = self.class_of[cluster]
        if choice == left_class:
            return True
        ousted = NO_CLASS if choice == NO_CLASS else self._cluster_of[choice]
        if NO_CLASS < ousted < cluster:
            return False
        class_of, cluster_of = self.class_of.copy(), self._cluster_of.copy()
        class_of[cluster] = choice
        if choice != NO_CLASS:
            cluster_of[choice] = cluster
        if left_class != NO_CLASS:
            cluster_of[left_class] = NO_CLASS
        if ousted != NO_CLASS:
            class_of[ousted] = NO_CLASS
            is_free = [holder == NO_CLASS or holder > cluster for holder in cluster_of]
            if not _find_partner(ousted, self._classes_open, is_free, self._needs_class, class_of, cluster_of):
                return False
        if left_class != NO_CLASS and cluster_of[left_class] == NO_CLASS:
            is_free = [other > cluster for other in range(len(class_of))]
            if not _find_partner(left_class, self._clusters_open, is_free, self._needs_cluster, cluster_of, class_of):
                return False
        self.class_of, self._cluster_of = class_of, cluster_of
        return True


def _find_partner(
    lone: int, open_to: list[list[int]], is_free: list[bool], needs: Bools, partner: list[int], holder: list[int]
) -> bool:
    """If `lone` needs a partner, pass partners along until one was unheld, or its holder can do without."""
    if not needs[lone]:
        return True
    asker_of: dict[int, int] = {}
    queue = deque([lone])
    while queue:
        asker = queue.popleft()
        for wanted in open_to[asker]:
            if wanted in asker_of or not is_free[wanted]:
                continue
            asker_of[wanted] = asker
            if holder[wanted] != NO_CLASS and needs[holder[wanted]]:
                queue.append(holder[wanted])
                continue
            if holder[wanted] != NO_CLASS:
                partner[holder[wanted]] = NO_CLASS
            while wanted != NO_CLASS:
                taker = holder[wanted] = asker_of[wanted]
                partner[taker], wanted = wanted, partner[taker]
            return True
    return False
