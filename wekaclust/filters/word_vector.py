"""StringToWordVector."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wekaclust.arrays import Bools, Floats, Ints
from wekaclust.compat.numbers import java_double
from wekaclust.compat.sums import ordered_sum
from wekaclust.data.dataset import NOMINAL, STRING, Attribute, Dataset, free_name
from wekaclust.data.sparse import SparseRows
from wekaclust.errors import OptionError, shown
from wekaclust.files import writing
from wekaclust.filters.base import Filter, Fitted, Pruned, Transform, invert_option, unchecked_option
from wekaclust.filters.tokens import Null, NullStemmer, Tokenizer
from wekaclust.jit import log
from wekaclust.progress import note_difference, track
from wekaclust.scheme.base import nested_option
from wekaclust.scheme.options import debug_option, option, range_option
from wekaclust.scheme.registry import STEMMER, STOPWORDS, TOKENIZER


class _Bags(NamedTuple):
    """How often each row has each word, by row and then by word number."""

    words: list[str]
    rows: Ints
    numbers: Ints
    counts: Ints


@dataclass(frozen=True, kw_only=True)
class StringToWordVector(Filter):
    """Replace string attributes with a numeric attribute for each frequent word. The rows become sparse."""

    attributes: str = range_option("-R", "first-last", "The string attributes to convert.")
    invert: bool = invert_option()
    prefix: str = option("-P", "", "Prefix of the new attributes' names.")
    most_words: int = option("-W", 1000, "Words to keep, for each class if there is one. Ties add more.", minimum=1)
    prune_rate: float = option(
        "-prune-rate",
        -1.0,
        "If positive, forget words rarer than -M after each such percentage of the rows.",
        maximum=1e9,
    )
    counts: bool = option("-C", False, "Counts instead of 0 and 1.")
    log_counts: bool = option("-T", False, "Take log(1 + value).")
    inverse_frequency: bool = option("-I", False, "Multiply by log(rows / rows with the word).")
    normalise: int = option("-N", 0, "1 or 2: scale each row to the training rows' mean length.", minimum=0, maximum=2)
    lower_case: bool = option("-L", False, "Put words in lower case.")
    stemmer: NullStemmer = nested_option("-stemmer", "NullStemmer", "The stemmer.", STEMMER)
    stop_words: Null = nested_option("-stopwords-handler", "Null", "The words to leave out.", STOPWORDS)
    min_count: int = option("-M", 1, "Least total count of a word.")
    one_dictionary: bool = option("-O", False, "One dictionary for all classes.")
    tokenizer: Tokenizer = nested_option("-tokenizer", "WordTokenizer", "The tokenizer, with its options.", TOKENIZER)
    dictionary_file: str = option("-dictionary", "", "Write the words and their rows there.", placeholder="FILE")
    binary_dictionary: bool = option("-binary-dict", False, "Refused: it asks for Java serialisation.", echoed=False)
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def files(self) -> tuple[list[str], list[str]]:
        return super().files()[0], [self.dictionary_file] * bool(self.dictionary_file)

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        if self.binary_dictionary:
            raise OptionError(f"{self.name}: -binary-dict is Java serialisation. Leave it out to get text.")
        if not (columns := self.chosen(data, self.attributes, self.invert, STRING)):
            return self.fitted(Transform(self), data)
        bags = self.bags(data, columns)
        is_by_class = class_column is not None and class_column in data.columns_of(NOMINAL) and not self.one_dictionary
        classes = data.select([class_column or 0]).values[:, 0] if is_by_class else np.zeros(len(data))
        frequencies = self._dictionary(bags, classes)
        listed = set(columns).symmetric_difference(range(len(data.attributes))) if self.invert else columns
        vectors = WordVectors(
            replace(self, attributes=",".join(str(column + 1) for column in sorted(listed))),
            columns,
            list(frequencies),
            self._names(list(frequencies), data.without(columns).names),
            log(np.count_nonzero(~np.isnan(classes)) / np.array(list(frequencies.values()), dtype=np.float64)),
            None,
        )
        if self.normalise:
            lengths = _lengths(vectors.word_values(bags, len(data)))
            vectors = replace(vectors, mean_length=ordered_sum(lengths) / max(1, len(data)))
        if self.dictionary_file:
            self._save_dictionary(frequencies, len(data), vectors.mean_length)
        return self.fitted(vectors, vectors.joined(data, bags))

    def bags(self, data: Dataset, columns: list[int]) -> _Bags:
        numbers: dict[str, int] = {}
        texts, found, lengths = data.select(columns), [], []
        rows = texts.values.tolist()
        for row in track(rows, "Finding words"):
            tokens = []
            for attribute, value in zip(texts.attributes, row, strict=True):
                tokens += self.tokenizer.tokens(attribute.labels[int(value)]) if value == value else []
            found += [numbers.setdefault(token, len(numbers)) for token in tokens]
            lengths.append(len(tokens))
        words, renumbered = np.unique(
            np.array([each.lower() if self.lower_case else each for each in numbers], object), return_inverse=True
        )
        pairs = np.repeat(np.arange(len(rows)), lengths) * len(words) + renumbered[np.array(found, dtype=np.int64)]
        pairs, counts = np.unique(pairs, return_counts=True)
        return _Bags(words.tolist(), *np.divmod(pairs, max(1, len(words))), counts)

    def _dictionary(self, bags: _Bags, classes: Floats) -> dict[str, int]:
        """The words kept, in the order of their attributes, and how many rows have each."""
        stop_words = self.stop_words.words()
        is_allowed = np.array([word.strip().lower() not in stop_words for word in bags.words], dtype=bool)
        frequencies: dict[str, int] = {}
        for label in np.unique(classes[~np.isnan(classes)]):
            totals, rows_with = self._totals(
                bags, (classes[bags.rows] == label) & is_allowed[bags.numbers], len(classes)
            )
            ranked = np.sort(totals)[::-1]
            least = max(1, self.min_count, *ranked[self.most_words - 1 : self.most_words])
            for number in sorted(
                np.flatnonzero(totals >= least), key=lambda each: bags.words[each].encode("utf-16-be")
            ):
                frequencies[bags.words[number]] = frequencies.get(bags.words[number], 0) + int(rows_with[number])
        return frequencies

    def _totals(self, bags: _Bags, counts_here: Bools, row_count: int) -> tuple[Ints, Ints]:
        """Each word's occurrences and rows, less those that periodic pruning forgot."""
        period = math.floor(self.prune_rate / 100 * row_count + 0.5) if self.prune_rate > 0 else 0
        totals, rows_with = np.zeros((2, len(bags.words)), dtype=np.int64)
        for first in range(0, row_count, period or row_count):
            span = slice(*np.searchsorted(bags.rows, [first, first + (period or row_count)]))
            numbers = bags.numbers[span][counts_here[span]]
            np.add.at(totals, numbers, bags.counts[span][counts_here[span]])
            np.add.at(rows_with, numbers, 1)
            forgotten = numbers[totals[numbers] < self.min_count]
            totals[forgotten] = rows_with[forgotten] = 0
        return totals, rows_with

    def _names(self, words: list[str], kept: list[str]) -> list[str]:
        names, taken = [self.prefix + word for word in words], set(kept)
        for place, name in enumerate(names):
            if name in taken:
                names[place] = free_name(name, [*kept, *names])
                note_difference(f"the word {shown(name)} is also an attribute, so its own is {shown(names[place])}.")
        return names

    def _save_dictionary(self, frequencies: dict[str, int], rows: int, mean_length: float | None) -> None:
        lines = [f"@@@numDocs={rows}@@@"] + ([f"@@@{java_double(mean_length)}@@@"] if mean_length else [])
        lines += [f"{word},{frequency}" for word, frequency in frequencies.items()]
        with writing(self.dictionary_file) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())


@dataclass(frozen=True, eq=False)
class WordVectors(Transform):
    scheme: StringToWordVector
    columns: list[int]
    words: list[str]
    names: list[str]
    rarities: Floats
    mean_length: float | None

    def apply(self, data: Dataset) -> Dataset:
        return self.joined(data, self.scheme.bags(data, self.columns))

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        kept = [column for column in range(len(header.attributes)) if column not in self.columns]
        sources = {kept[column] for column in needed if column < len(kept)}
        if len(sources) < len(needed):
            return Pruned(self, sources.union(self.columns))
        stand_ins = [f"unused word {number + 1}" for number in range(len(self.words))]
        return Pruned(replace(self, words=stand_ins, names=stand_ins), sources)

    def word_values(self, bags: _Bags, row_count: int) -> SparseRows:
        places = {word: place for place, word in enumerate(self.words)}
        columns = np.array([places.get(word, -1) for word in bags.words], dtype=np.int64)[bags.numbers]
        known = np.flatnonzero(columns >= 0)
        known = known[np.argsort(bags.rows[known] * len(places) + columns[known], kind="stable")]
        counts = bags.counts[known] if self.scheme.counts else np.ones(len(known), dtype=np.int64)
        values = counts.astype(np.float64)
        if self.scheme.log_counts:
            distinct, which = np.unique(values, return_inverse=True)
            values = log(distinct + 1)[which]
        if self.scheme.inverse_frequency:
            values = values * self.rarities[columns[known]]
        return SparseRows.from_entries(bags.rows[known], columns[known], values, (row_count, len(places)))

    def joined(self, data: Dataset, bags: _Bags) -> Dataset:
        """The attributes that are not converted, and then the words."""
        words, kept = self.word_values(bags, len(data)), data.without(self.columns)
        if self.mean_length is not None:
            lengths = _lengths(words)[words.row_of_entries()]
            words = words._replace(entries=words.entries * self.mean_length / np.where(lengths > 0, lengths, 1))
        cells = kept.sparse_cells().beside(words)
        attributes = (*kept.attributes, *map(Attribute, self.names))
        return Dataset(data.relation, attributes, cells, data.weights, np.ones(len(data), dtype=bool), data.as_read)


def _lengths(words: SparseRows) -> Floats:
    return np.sqrt(np.bincount(words.row_of_entries(), words.entries * words.entries, minlength=words.height))
