"""Which line of a paste stands for which of ours. Unlike difflib, this takes n log n time whatever the lines."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise

Pair = tuple[int, int]  # the place of a line in the paste, and that of its counterpart in our report
Likeness = Callable[[str], Hashable]  # two lines are alike if it gives the same for both


def align(theirs: Sequence[str], ours: Sequence[str], likenesses: Sequence[Likeness]) -> list[Pair]:
    """Pairs that ascend on both sides: first of equal lines, and then of those that are alike in each way in turn."""
    pairs = _anchors(theirs, ours)
    for likeness in (str, *likenesses):
        new_pairs = []
        for their_run, our_run in unpaired_runs(pairs, len(theirs), len(ours)):
            if their_run and our_run:
                their_keys = [likeness(theirs[place]) for place in their_run]
                our_keys = [likeness(ours[place]) for place in our_run]
                new_pairs += [(their_run[one], our_run[other]) for one, other in _matches(their_keys, our_keys)]
        pairs = sorted(pairs + new_pairs)
    return pairs


def unpaired_runs(pairs: list[Pair], their_count: int, our_count: int) -> Iterator[tuple[range, range]]:
    """The places on each side before, between and after the pairs. One of the two ranges may be empty."""
    for (their_last, our_last), (their_next, our_next) in pairwise([(-1, -1), *pairs, (their_count, our_count)]):
        if their_next - their_last > 1 or our_next - our_last > 1:
            yield range(their_last + 1, their_next), range(our_last + 1, our_next)


def _anchors(theirs: Sequence[str], ours: Sequence[str]) -> list[Pair]:
    """The longest ascending chain of the lines that each side has once, by patience sorting."""
    their_counts = Counter(theirs)
    our_counts = Counter(ours)
    our_places = {text: place for place, text in enumerate(ours) if our_counts[text] == their_counts[text] == 1}
    candidates = [(place, our_places[text]) for place, text in enumerate(theirs) if text in our_places]
    tops: list[int] = []  # of the piles
    piles = []  # the one that each candidate was put on
    for _, our_place in candidates:
        pile = bisect_left(tops, our_place)
        if pile == len(tops):
            tops.append(our_place)
        else:
            tops[pile] = our_place
        piles.append(pile)
    # Going backwards, the chain takes one candidate from each pile, starting with the last pile.
    chain = []
    wanted_pile = len(tops) - 1
    for pair, pile in zip(reversed(candidates), reversed(piles), strict=True):
        if pile == wanted_pile:
            chain.append(pair)
            wanted_pile -= 1
    return chain[::-1]


def _matches(theirs: list[Hashable], ours: list[Hashable]) -> list[Pair]:
    """Pair each of their keys with our earliest equal one after the last pair."""
    if len(theirs) == len(ours):
        # Nothing was dropped here, so a line must not be paired with its double further on.
        return [(place, place) for place, key in enumerate(theirs) if key == ours[place]]
    places_by_key = defaultdict(list)
    for place, key in enumerate(ours):
        places_by_key[key].append(place)
    pairs = []
    start = 0
    for place, key in enumerate(theirs):
        our_places = places_by_key.get(key, [])
        index = bisect_left(our_places, start)
        if index < len(our_places):
            pairs.append((place, our_places[index]))
            start = our_places[index] + 1
    return pairs
