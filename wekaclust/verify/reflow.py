"""Restoring the line breaks of a paste whose lines were wrapped or joined."""

from bisect import bisect_left
from itertools import accumulate

from wekaclust.verify.cleaning import Line, without_spaces


def reflowed(theirs: list[Line], ours: list[Line]) -> list[Line]:
    """The paste with our line breaks, wherever it has our characters but broke or joined the lines."""
    stream = _Stream([without_spaces(line.text) for line in theirs])
    our_texts = [without_spaces(line.text) for line in ours]
    first_places: dict[str, int] = {}
    for our_place, text in enumerate(our_texts):
        first_places.setdefault(text, our_place)
    sorted_texts = sorted(first_places)

    def longest_match(place: int, expected: int) -> tuple[int, int, int]:
        """The run of our lines that covers most of the paste from this line on: its end offset, stop and start."""
        # A line that starts with their text sorts just after it, and one that their text starts with, just before.
        index = bisect_left(sorted_texts, stream.texts[place])
        neighbours = sorted_texts[max(index - 1, 0) : index + 2]
        matches = []
        for start in [expected, *(first_places[text] for text in neighbours)]:
            offset, stop = stream.follow(place, our_texts, start)
            matches.append((offset, stop, start))
        return max(matches)

    lines: list[Line] = []
    place = 0
    expected = 0  # the line of ours that should come next
    while place < len(theirs):
        line = theirs[place]
        text = stream.texts[place]
        if expected < len(our_texts) and our_texts[expected] == text:
            expected += 1
        elif text in first_places:
            expected = first_places[text] + 1
        else:
            offset, stop, start = longest_match(place, expected)
            if stop > start:
                expected = stop
            # One line of ours that ends inside a line of theirs is no rewrapping: theirs is merely longer.
            if stop - start > 1 or (stop - start == 1 and offset in stream.breaks):
                lines += [Line(line.number, each.text) for each in ours[start:stop]]
                place = bisect_left(stream.offsets, offset)
                if left_over := stream.offsets[place] - offset:
                    lines.append(_end_of(theirs[place - 1], left_over))
                continue
        lines.append(line)
        place += 1
    return lines


class _Stream:
    """The characters of a paste other than spaces, as one text."""

    def __init__(self, texts: list[str]) -> None:
        self.texts = texts
        self.joined = "".join(texts)
        self.offsets = [0, *accumulate(map(len, texts))]  # where each line starts, and the last one ends
        self.breaks = set(self.offsets)

    def follow(self, place: int, our_texts: list[str], start: int) -> tuple[int, int]:
        """Match our lines from `start` against the paste from its line `place`, until both end a line together.

        Returns the offset reached, and the first line of ours that was not matched.
        """
        offset = self.offsets[place]
        stop = start
        while stop < len(our_texts) and self.joined.startswith(our_texts[stop], offset):
            offset += len(our_texts[stop])
            stop += 1
            if offset in self.breaks:
                break
        return offset, stop


def _end_of(line: Line, count: int) -> Line:
    """The end of the line that has this many characters other than spaces."""
    places = [place for place, character in enumerate(line.text) if not character.isspace()]
    return Line(line.number, line.text[places[-count] :])
