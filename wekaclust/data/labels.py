"""When two texts are the same label."""

import re
from collections.abc import Sequence


def composed(text: str) -> str:
    """An accented letter may be stored as one character or as two; it is the same label."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", text)


class LabelIndex:
    """Numbers labels as they appear.

    Programs spell one code in several ways: pandas writes 3.0 and True where others write 3 and true. So a new text
    is taken for a label of an earlier file if that is the only one with the same value.
    """

    def __init__(self, known: Sequence[str]) -> None:
        self.labels = list(known)
        self._indices = {composed(label): index for index, label in enumerate(known)}
        self._indices.update((label, index) for index, label in enumerate(known))
        self._by_value: dict[str, list[int]] | None = None
        self._earlier_count = len(known)
        self._merges_codes = False

    def start_file(self, merges_codes: bool = False) -> None:
        """With `merges_codes`, spellings of one value are one label within this file too."""
        self._earlier_count = len(self.labels)
        self._merges_codes = merges_codes
        self._by_value = None

    def add(self, text: str) -> int:
        """The index of the text's label, which may be new."""
        index = self._indices.get(text)
        if index is None:
            index = self._indices.get(composed(text))
        if index is None:
            index = self._indices[composed(text)] = self._equal_or_new(text)
        return index

    def _equal_or_new(self, text: str) -> int:
        value = _value_of_code(text) if self._earlier_count or self._merges_codes else None
        if value is not None:
            equal = self._labels_by_value().setdefault(value, [])
            if len(equal) == 1:
                return equal[0]
            if self._merges_codes:
                equal.append(len(self.labels))
        self.labels.append(text)
        return len(self.labels) - 1

    def _labels_by_value(self) -> dict[str, list[int]]:
        if self._by_value is None:
            self._by_value = {}
            for index, label in enumerate(self.labels[: self._earlier_count]):
                if (value := _value_of_code(label)) is not None:
                    self._by_value.setdefault(value, []).append(index)
        return self._by_value


def _value_of_code(text: str) -> str | None:
    """Of a whole number or a truth value. 1.10 and 007 are left alone: they may well differ from 1.1 and 7."""
    if whole := re.fullmatch(r"(-?(?:0|[1-9][0-9]*))(?:[.,]0{1,2})?", text):
        return whole[1]
    return text.lower() if text.lower() in ("true", "false") else None
