"""Which line of a paste stands for which of ours. Unlike difflib, this takes n log n time whatever the lines."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate, pairwise

from wekaclust.verify.cleaning import Line

Pair = tuple[int, int]
Likeness = Callable[[str], Hashable]


def align(theirs: Sequence[str], ours: Sequence[str], likenesses: Sequence[Likeness]) -> list[Pair]:
    """Ascending pairs of places: first of equal lines, and then of those that are alike in each way in turn."""
    pairs = _anchors(theirs, ours)
    for likeness in (str, *likenesses):
        for left, right in list(gaps(pairs, len(theirs), len(ours))):
            if not (left and right):
                continue
            keys, own = [likeness(theirs[place]) for place in left], [likeness(ours[place]) for place in right]
            if len(left) == len(right):
                # Nothing was dropped here, so a line must not be drawn to its double further on.
                found = [(place, place) for place, key in enumerate(keys) if key == own[place]]
            else:
                found = list(_earliest_matches(keys, own))
            pairs += [(left[one], right[other]) for one, other in found]
        pairs.sort()
    return pairs


def gaps(pairs: list[Pair], their_count: int, our_count: int) -> Iterator[tuple[range, range]]:
    """The places before, between and after the pairs."""
    for (their_last, our_last), (their_next, our_next) in pairwise([(-1, -1), *pairs, (their_count, our_count)]):
        if their_next - their_last > 1 or our_next - our_last > 1:
            yield range(their_last + 1, their_next), range(our_last + 1, our_next)


def _anchors(theirs: Sequence[str], ours: Sequence[str]) -> list[Pair]:
    """The longest ascending chain of the lines that each side has once (patience sorting)."""
    their_counts, our_counts = Counter(theirs), Counter(ours)
    places = {text: place for place, text in enumerate(ours) if our_counts[text] == their_counts[text] == 1}
    tops: list[int] = []
    heights = []
    candidates = [(place, places[text]) for place, text in enumerate(theirs) if text in places]
    for _, own in candidates:
        heights.append(height := bisect_left(tops, own))
        tops[height : height + 1] = [own]
    chain: list[Pair] = []
    for pair, height in zip(reversed(candidates), reversed(heights), strict=True):
        if height == len(tops) - 1 - len(chain):
            chain.append(pair)
    return chain[::-1]


def _earliest_matches(theirs: list[Hashable], ours: list[Hashable]) -> Iterator[Pair]:
    places = defaultdict(list)
    for place, key in enumerate(ours):
        places[key].append(place)
    start = 0
    for place, key in enumerate(theirs):
        if (index := bisect_left(own := places.get(key, []), start)) < len(own):
            yield place, own[index]
            start = own[index] + 1


def reflowed(theirs: list[Line], ours: list[Line]) -> list[Line]:
    """With our line breaks, wherever the paste has the same characters but broke or joined the lines."""
    pieces, own = (["".join(line.text.split()) for line in lines] for lines in (theirs, ours))
    places = {text: place for place, text in reversed(list(enumerate(own)))}
    ordered, stream = sorted(places), "".join(pieces)
    offsets = [0, *accumulate(map(len, pieces))]
    starting_at = {offset: place for place, offset in enumerate(offsets)}
    lines: list[Line] = []
    place = expected = 0

    def follow(first: int) -> tuple[int, int]:
        """Through our lines while the paste has them, until one ends with one of its lines: how far on each side."""
        offset, last = offsets[place], first
        while last < len(own) and stream.startswith(own[last], offset):
            offset, last = offset + len(own[last]), last + 1
            if offset in starting_at:
                break
        return offset, last

    while place < len(theirs):
        piece, after, kept = pieces[place], place + 1, [theirs[place]]
        if own[expected : expected + 1] == [piece]:
            expected += 1
        elif piece in places:
            expected = places[piece] + 1
        else:
            # A line that starts with the piece sorts just after it, and one that the piece starts with, just before.
            index = bisect_left(ordered, piece)
            starts = [expected, *(places[text] for text in ordered[max(index - 1, 0) : index + 2])]
            (offset, last), first = max((follow(start), start) for start in starts)
            if last > first:
                after, expected = bisect_left(offsets, offset), last
                kept = [Line(theirs[place].number, line.text) for line in ours[first:last]]
                kept += _remainder(theirs[after - 1], offsets[after] - offset)
                if last - first == 1 and offset not in starting_at:  # merely a longer line than ours
                    after, kept = place + 1, [theirs[place]]
        lines += kept
        place = after
    return lines


def _remainder(line: Line, count: int) -> list[Line]:
    """The end of the line that has this many characters other than spaces."""
    places = [place for place, character in enumerate(line.text) if not character.isspace()] if count else []
    return [Line(line.number, line.text[places[-count] :])] if count else []
