"""StringToWordVector, which turns text into a bag of words."""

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
    """How often each row has each word. The arrays have an entry for each such pair, by row and then by word."""

    words: list[str]
    rows: Ints
    numbers: Ints  # the word's place in `words`
    counts: Ints


@dataclass(frozen=True, kw_only=True)
class StringToWordVector(Filter):
    """Replace string attributes with a numeric attribute for each frequent word. The rows become sparse."""

    attributes: str = range_option("-R", "first-last", "The string attributes to convert.")
    invert: bool = invert_option()
    prefix: str = option("-P", "", "Start the new attributes' names with this, to tell them from the others.")
    most_words: int = option(
        "-W",
        1000,
        "Keep this many of the most frequent words, for each class if there is one. Ties add more.",
        minimum=1,
    )
    prune_rate: float = option(
        "-prune-rate",
        -1.0,
        "If positive, forget words rarer than -M after each such percentage of the rows.",
        maximum=1e9,
    )
    counts: bool = option("-C", False, "Give how often a row has the word, rather than 0 or 1.")
    log_counts: bool = option("-T", False, "Take log(1 + value), so that repeating a word adds less and less.")
    inverse_frequency: bool = option(
        "-I", False, "Multiply by log(rows / rows with the word), so that common words count for less."
    )
    normalise: int = option(
        "-N",
        0,
        "With 1 or 2, scale each row to the training rows' mean length, so that long texts do not dominate.",
        minimum=0,
        maximum=2,
    )
    lower_case: bool = option("-L", False, "Put words in lower case, so that Apple and apple are one word.")
    stemmer: NullStemmer = nested_option(
        "-stemmer", "NullStemmer", "The stemmer. Only NullStemmer, which changes nothing, is available.", STEMMER
    )
    stop_words: Null = nested_option(
        "-stopwords-handler", "Null", "The words to leave out. WordsFromFile reads them from a file.", STOPWORDS
    )
    min_count: int = option("-M", 1, "Drop words that occur fewer times than this. Raise it to drop misspellings.")
    one_dictionary: bool = option("-O", False, "Apply -W and -M to all rows together, rather than to each class.")
    tokenizer: Tokenizer = nested_option(
        "-tokenizer", "WordTokenizer", "How text is split into words: a tokenizer with its options.", TOKENIZER
    )
    dictionary_file: str = option(
        "-dictionary", "", "Write the words kept, and how many rows have each, to this file.", placeholder="FILE"
    )
    binary_dictionary: bool = option("-binary-dict", False, "Refused: it asks for Java serialisation.", echoed=False)
    debug: bool = debug_option()
    unchecked: bool = unchecked_option()

    def files(self) -> tuple[list[str], list[str]]:
        inputs, _ = super().files()
        outputs = [self.dictionary_file] if self.dictionary_file else []
        return inputs, outputs

    def fit(self, data: Dataset, class_column: int | None = None) -> Fitted:
        if self.binary_dictionary:
            raise OptionError(f"{self.name}: -binary-dict is Java serialisation. Leave it out to get text.")
        columns = self.chosen(data, self.attributes, self.invert, STRING)
        if not columns:
            return self.fitted(Transform(self), data)
        bags = self.bags(data, columns)
        classes = self._classes(data, class_column)
        frequencies = self._dictionary(bags, classes)
        words = list(frequencies)
        counted_rows = np.count_nonzero(~np.isnan(classes))
        rows_with_word = np.array(list(frequencies.values()), dtype=np.float64)
        vectors = WordVectors(
            scheme=self._with_range_of(columns, len(data.attributes)),
            columns=columns,
            words=words,
            names=self._names(words, data.without(columns).names),
            rarities=log(counted_rows / rows_with_word),
            mean_length=None,
        )
        if self.normalise:
            lengths = _lengths(vectors.word_values(bags, len(data)))
            vectors = replace(vectors, mean_length=ordered_sum(lengths) / max(1, len(data)))
        if self.dictionary_file:
            self._save_dictionary(frequencies, len(data), vectors.mean_length)
        return self.fitted(vectors, vectors.joined(data, bags))

    def bags(self, data: Dataset, columns: list[int]) -> _Bags:
        """Count the words that each row has in these columns."""
        texts = data.select(columns)
        token_numbers: dict[str, int] = {}  # in order of appearance
        occurrences = []  # the number of every token of every row
        row_lengths = []
        for row in track(texts.values.tolist(), "Finding words"):
            tokens = []
            for attribute, value in zip(texts.attributes, row, strict=True):
                if not math.isnan(value):
                    tokens += self.tokenizer.tokens(attribute.labels[int(value)])
            occurrences += [token_numbers.setdefault(token, len(token_numbers)) for token in tokens]
            row_lengths.append(len(tokens))
        spellings = [token.lower() if self.lower_case else token for token in token_numbers]
        words, word_of_token = np.unique(np.array(spellings, object), return_inverse=True)

        # A row and a word are packed into one number, so that one sort both orders and counts the pairs.
        row_of_occurrence = np.repeat(np.arange(len(row_lengths)), row_lengths)
        word_of_occurrence = word_of_token[np.array(occurrences, dtype=np.int64)]
        pairs, counts = np.unique(row_of_occurrence * len(words) + word_of_occurrence, return_counts=True)
        rows, numbers = np.divmod(pairs, max(1, len(words)))
        return _Bags(words.tolist(), rows, numbers, counts)

    def _classes(self, data: Dataset, class_column: int | None) -> Floats:
        """Each row's class, which is 0 for all if they share one dictionary."""
        if class_column is None or self.one_dictionary or class_column not in data.columns_of(NOMINAL):
            return np.zeros(len(data))
        return data.select([class_column]).values[:, 0]

    def _with_range_of(self, columns: list[int], width: int) -> "StringToWordVector":
        """A copy whose -R spells out the columns converted, or with -V the others, as Weka prints it after learning."""
        listed = sorted(set(range(width)).difference(columns)) if self.invert else columns
        return replace(self, attributes=",".join(str(column + 1) for column in listed))

    def _dictionary(self, bags: _Bags, classes: Floats) -> dict[str, int]:
        """The words kept, in the order of their attributes, and how many rows have each."""
        stop_words = self.stop_words.words()
        is_allowed = np.array([word.strip().lower() not in stop_words for word in bags.words], dtype=bool)
        frequencies: dict[str, int] = {}
        for label in np.unique(classes[~np.isnan(classes)]):
            is_counted = (classes[bags.rows] == label) & is_allowed[bags.numbers]
            totals, rows_with = self._totals(bags, is_counted, len(classes))
            kept = np.flatnonzero(totals >= self._least_total(totals))
            # Java orders strings by their UTF-16 units.
            for number in sorted(kept, key=lambda each: bags.words[each].encode("utf-16-be")):
                word = bags.words[number]
                frequencies[word] = frequencies.get(word, 0) + int(rows_with[number])
        return frequencies

    def _least_total(self, totals: Ints) -> int:
        """How often a word must occur to pass both -M and -W."""
        least = max(1, self.min_count)
        if len(totals) < self.most_words:
            return least
        return max(least, int(np.sort(totals)[-self.most_words]))

    def _totals(self, bags: _Bags, is_counted: Bools, row_count: int) -> tuple[Ints, Ints]:
        """How often each word occurs and how many rows have it, less what periodic pruning forgot."""
        period = math.floor(self.prune_rate / 100 * row_count + 0.5) if self.prune_rate > 0 else 0
        if not period:
            period = row_count
        totals = np.zeros(len(bags.words), dtype=np.int64)
        rows_with = np.zeros(len(bags.words), dtype=np.int64)
        for first in range(0, row_count, period):
            start, stop = np.searchsorted(bags.rows, [first, first + period])
            counted = is_counted[start:stop]
            numbers = bags.numbers[start:stop][counted]
            np.add.at(totals, numbers, bags.counts[start:stop][counted])
            np.add.at(rows_with, numbers, 1)
            forgotten = numbers[totals[numbers] < self.min_count]
            totals[forgotten] = 0
            rows_with[forgotten] = 0
        return totals, rows_with

    def _names(self, words: list[str], kept: list[str]) -> list[str]:
        """A name for each word's attribute that differs from the names of the attributes kept."""
        names = [self.prefix + word for word in words]
        taken = set(kept)
        for place, name in enumerate(names):
            if name in taken:
                names[place] = free_name(name, [*kept, *names])
                note_difference(f"the word {shown(name)} is also an attribute, so its own is {shown(names[place])}.")
        return names

    def _save_dictionary(self, frequencies: dict[str, int], rows: int, mean_length: float | None) -> None:
        lines = [f"@@@numDocs={rows}@@@"]
        if mean_length:
            lines.append(f"@@@{java_double(mean_length)}@@@")
        lines += [f"{word},{frequency}" for word, frequency in frequencies.items()]
        with writing(self.dictionary_file) as file:
            file.write("".join(f"{line}\n" for line in lines).encode())


@dataclass(frozen=True, eq=False)
class WordVectors(Transform):
    scheme: StringToWordVector
    columns: list[int]
    words: list[str]
    names: list[str]  # of the words' attributes
    rarities: Floats  # each word's inverse document frequency
    mean_length: float | None  # the Euclidean length to scale rows to, if any

    def apply(self, data: Dataset) -> Dataset:
        return self.joined(data, self.scheme.bags(data, self.columns))

    def pruned(self, header: Dataset, needed: set[int]) -> Pruned:
        kept = [column for column in range(len(header.attributes)) if column not in self.columns]
        sources = {kept[column] for column in needed if column < len(kept)}
        needs_a_word = len(sources) < len(needed)
        if needs_a_word:
            return Pruned(self, sources.union(self.columns))
        stand_ins = [f"unused word {number + 1}" for number in range(len(self.words))]
        return Pruned(replace(self, words=stand_ins, names=stand_ins), sources)

    def word_values(self, bags: _Bags, row_count: int) -> SparseRows:
        """The values of the words' attributes, before rows are scaled. Words outside the dictionary are dropped."""
        places = {word: place for place, word in enumerate(self.words)}
        column_of_word = np.array([places.get(word, -1) for word in bags.words], dtype=np.int64)
        columns = column_of_word[bags.numbers]
        known = np.flatnonzero(columns >= 0)
        by_row_and_column = np.argsort(bags.rows[known] * len(places) + columns[known], kind="stable")
        known = known[by_row_and_column]
        values = bags.counts[known].astype(np.float64) if self.scheme.counts else np.ones(len(known))
        if self.scheme.log_counts:
            # The exact logarithm is slow, so it is taken once for each distinct count.
            distinct, which = np.unique(values, return_inverse=True)
            values = log(distinct + 1)[which]
        if self.scheme.inverse_frequency:
            values = values * self.rarities[columns[known]]
        return SparseRows.from_entries(bags.rows[known], columns[known], values, (row_count, len(places)))

    def joined(self, data: Dataset, bags: _Bags) -> Dataset:
        """The filtered rows: the attributes that are not converted, and then the words."""
        words = self.word_values(bags, len(data))
        kept = data.without(self.columns)
        if self.mean_length is not None:
            lengths = _lengths(words)[words.row_of_entries()]
            words = words._replace(entries=words.entries * self.mean_length / np.where(lengths > 0, lengths, 1))
        cells = kept.sparse_cells().beside(words)
        attributes = (*kept.attributes, *map(Attribute, self.names))
        written_sparse = np.ones(len(data), dtype=bool)
        return Dataset(data.relation, attributes, cells, data.weights, written_sparse, data.as_read)


def _lengths(words: SparseRows) -> Floats:
    """The Euclidean length of each row."""
    squares = words.entries * words.entries
    return np.sqrt(np.bincount(words.row_of_entries(), squares, minlength=words.height))
