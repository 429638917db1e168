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
    class_of, cluster_prices, class_prices = _hungarian(counts)
    # Complementary slackness: a mapping is optimal exactly if each of its pairs is tight, and it maps every cluster
    # and class whose price is above 0.
    is_tight = (counts > 0) & (counts == cluster_prices[:, None] + class_prices)
    matching = _Matching(class_of, is_tight, cluster_prices > 0, class_prices > 0)
    for cluster in range(len(counts)):
        choices = np.flatnonzero(is_tight[cluster]).tolist()
        if cluster_prices[cluster] == 0:
            choices.insert(0, NO_CLASS)
        for choice in choices:
            if matching.try_assign(cluster, choice):
                break
    return matching.class_of


def _hungarian(counts: Ints) -> tuple[list[int], Ints, Ints]:
    """One optimal mapping, and the prices (dual variables) of the clusters and of the classes that prove it so.

    A cluster's and a class's prices add up to at least their count. The pair is tight if they add up to exactly that,
    as every mapped pair's do. Prices are never negative, and whatever is unmapped has the price 0.
    """
    cluster_count, class_count = counts.shape
    class_of = [NO_CLASS] * cluster_count
    cluster_of = [NO_CLASS] * class_count
    cluster_prices = counts.max(axis=1, initial=0)
    class_prices = np.zeros(class_count, dtype=np.int64)
    above_any_slack = 2 * int(counts.sum()) + 1
    for root in np.flatnonzero(cluster_prices).tolist():
        # Grow an alternating tree until it reaches an unmapped class, or the price of one of its clusters falls to 0.
        tree = [root]
        is_reached = np.zeros(class_count, dtype=bool)
        slack = cluster_prices[root] + class_prices - counts[root]
        parent = np.full(class_count, root)
        while True:
            nearest = int(np.where(is_reached, above_any_slack, slack).argmin())
            cheapest = tree[cluster_prices[tree].argmin()]
            unmaps_cheapest = is_reached[nearest] or cluster_prices[cheapest] <= slack[nearest]
            step = cluster_prices[cheapest] if unmaps_cheapest else slack[nearest]
            cluster_prices[tree] -= step
            class_prices[is_reached] += step
            slack -= step
            if unmaps_cheapest or cluster_of[nearest] == NO_CLASS:
                break
            is_reached[nearest] = True
            added = cluster_of[nearest]
            tree.append(added)
            new_slack = cluster_prices[added] + class_prices - counts[added]
            is_lower = ~is_reached & (new_slack < slack)
            slack[is_lower] = new_slack[is_lower]
            parent[is_lower] = added
        free_class = nearest
        if unmaps_cheapest:
            free_class = class_of[cheapest]
            class_of[cheapest] = NO_CLASS
        # Augment along the path back to the root.
        while free_class != NO_CLASS:
            cluster = int(parent[free_class])
            cluster_of[free_class] = cluster
            class_of[cluster], free_class = free_class, class_of[cluster]
    return class_of, cluster_prices, class_prices


class _Matching:
    """An optimal mapping that can be changed into another, settling the clusters from the first to the last."""

    def __init__(self, class_of: list[int], is_tight: Bools, needs_class: Bools, needs_cluster: Bools) -> None:
        self.class_of = class_of
        self._tight_classes = [np.flatnonzero(row).tolist() for row in is_tight]
        self._tight_clusters = [np.flatnonzero(column).tolist() for column in is_tight.T]
        self._needs_class = needs_class
        self._needs_cluster = needs_cluster
        self._cluster_of = [NO_CLASS] * len(needs_cluster)
        for cluster, mapped in enumerate(class_of):
            if mapped != NO_CLASS:
                self._cluster_of[mapped] = cluster

    def try_assign(self, cluster: int, choice: int) -> bool:
        """Give the cluster this class if an optimal mapping does so without changing the earlier clusters."""
        old_class = self.class_of[cluster]
        if choice == old_class:
            return True
        displaced = NO_CLASS if choice == NO_CLASS else self._cluster_of[choice]
        if NO_CLASS < displaced < cluster:
            return False
        class_of = self.class_of.copy()
        cluster_of = self._cluster_of.copy()
        class_of[cluster] = choice
        if choice != NO_CLASS:
            cluster_of[choice] = cluster
        if old_class != NO_CLASS:
            cluster_of[old_class] = NO_CLASS
        if displaced != NO_CLASS:
            class_of[displaced] = NO_CLASS
            is_unsettled = [other == NO_CLASS or other > cluster for other in cluster_of]
            if not _augment(displaced, self._tight_classes, is_unsettled, self._needs_class, class_of, cluster_of):
                return False
        if old_class != NO_CLASS and cluster_of[old_class] == NO_CLASS:
            is_unsettled = [other > cluster for other in range(len(class_of))]
            if not _augment(old_class, self._tight_clusters, is_unsettled, self._needs_cluster, cluster_of, class_of):
                return False
        self.class_of = class_of
        self._cluster_of = cluster_of
        return True


def _augment(
    start: int,
    neighbours: list[list[int]],
    is_unsettled: list[bool],
    needs_match: Bools,
    right_of: list[int],
    left_of: list[int],
) -> bool:
    """Match the left vertex `start`, if it needs a match, and say whether that was possible.

    Clusters and classes may each be the left side. A breadth-first search looks for an alternating path to a right
    vertex that is unmatched, or whose partner needs no match. `right_of` and `left_of` are updated along it.
    """
    if not needs_match[start]:
        return True
    parent: dict[int, int] = {}
    queue = deque([start])
    while queue:
        left = queue.popleft()
        for right in neighbours[left]:
            if right in parent or not is_unsettled[right]:
                continue
            parent[right] = left
            partner = left_of[right]
            if partner != NO_CLASS and needs_match[partner]:
                queue.append(partner)
                continue
            if partner != NO_CLASS:
                right_of[partner] = NO_CLASS
            while right != NO_CLASS:
                left = parent[right]
                left_of[right] = left
                right_of[left], right = right, right_of[left]
            return True
    return False
