"""Java's SimpleDateFormat, in English and in UTC. A date is milliseconds since 1970."""

import re
from functools import cache
from itertools import pairwise

ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_MONTHS = (
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NAMES = {"M": _MONTHS, "E": _WEEKDAYS, "a": ("AM", "PM"), "G": ("AD", "BC")}
# Where a name is used in several places it has Java's meaning, so IST is Israel's and CST America's.
_ZONES_BY_HOURS = {
    -11: "SST",
    -10: "HST HAST",
    -9: "AKST HADT",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET ECT",
    -4: "EDT AST CLT VET BOT PYT",
    -3.5: "NST",
    -3: "ADT ART BRT CLST UYT",
    -2.5: "NDT",
    0: "Z UTC GMT WET",
    1: "CET BST MET WAT WEST",
    2: "CEST EET IST MEST CAT SAST",
    3: "EEST IDT MSK EAT TRT",
    3.5: "IRST",
    4: "GST",
    4.5: "AFT",
    5: "PKT",
    5.75: "NPT",
    6: "BDT",
    6.5: "MMT",
    7: "ICT WIB",
    8: "HKT SGT MYT AWST",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST FJT",
    13: "NZDT",
}
_ZONE_HOURS = {name: hours for hours, names in _ZONES_BY_HOURS.items() for name in names.split()}
_ZONE_HOURS |= {"COORDINATED UNIVERSAL TIME": 0, "GREENWICH MEAN TIME": 0}
_ZONE_NAMES = "|".join(sorted(_ZONE_HOURS, key=len, reverse=True))
# The pattern letters that stand for numbers, with the least and the greatest value of each.
_LIMITS = {
    "y": (1, 999_999),  # year of the era
    "M": (1, 12),  # month
    "d": (1, 31),  # day of the month
    "D": (1, 366),  # day of the year
    "u": (1, 7),  # day of the week, from Monday
    "H": (0, 23),  # hour of the day
    "k": (1, 24),  # hour of the day
    "K": (0, 11),  # hour of the half day
    "h": (1, 12),  # hour of the half day
    "m": (0, 59),  # minute
    "s": (0, 59),  # second
    "S": (0, 999),  # millisecond
}
_ZONE_LETTERS = "zZX"
# Y is the week's year. Without a week in the pattern, its writer meant the year.
_SYNONYMS = {"Y": "y", "L": "M"}
_MILLISECONDS_PER_DAY = 86_400_000
_FIRST_GREGORIAN_DAY = -141_427  # 15 October 1582; Java counts earlier days in the Julian calendar
_EPOCH_DAY_NUMBER = 2_440_588  # the Julian day number of 1 January 1970
# Java's window for two-digit years moves with the clock. A fixed one keeps results repeatable.
_FIRST_TWO_DIGIT_YEAR = 1950


@cache
def date_format(pattern: str) -> "DateFormat":
    """The format for a pattern. Raises ValueError, naming the fault, if the pattern is not valid."""
    return DateFormat(pattern)


class DateFormat:
    """Reads and writes the dates of one pattern, such as `yyyy-MM-dd`."""

    def __init__(self, pattern: str) -> None:
        self._parts = _split(pattern)
        self._fields = [(letter, count) for letter, count in self._parts if count]
        expressions = []
        for (letter, count), (next_letter, next_count) in pairwise([*self._parts, ("", 0)]):
            expressions.append(_expression(letter, count, before_number=_is_number(next_letter, next_count)))
        self._expression = re.compile("".join(expressions), re.IGNORECASE)

    def parse(self, text: str) -> float:
        """Read a date. As in Java, text after it is ignored. Raises ValueError."""
        match = self._expression.match(text)
        if not match:
            raise ValueError(text)
        fields = {}
        for (letter, count), word in zip(self._fields, match.groups(), strict=True):
            fields[letter] = _field_value(letter, count, word)
        local_time = _day_of(fields) * _MILLISECONDS_PER_DAY + _time_of_day(fields)
        # Java's strict parser refuses a field that the date does not have, be it 30 February or 1:05 PM at hour 1.
        for letter, value in _field_values(local_time).items():
            if fields.get(letter, value) != value:
                raise ValueError(text)
        zone_minutes = sum(fields.get(letter, 0) for letter in _ZONE_LETTERS)
        return float(local_time - 60_000 * zone_minutes)

    def format(self, milliseconds: float) -> str:
        values = _field_values(int(milliseconds))
        return "".join(_field_text(letter, count, values) if count else letter for letter, count in self._parts)


def parse_date(text: str, pattern: str, or_iso: bool) -> float:
    """Read a date of this pattern. Raises ValueError.

    `or_iso` also takes a date in ISO 8601's usual forms, as Parquet and workbooks give them.
    """
    is_iso = or_iso and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][-+:.0-9Z]+)?", text)
    if not is_iso:
        return date_format(pattern).parse(text)
    if pattern == ISO_PATTERN:  # which would ignore a fraction of a second or a time zone
        return _parse_iso(text)
    try:
        return date_format(pattern).parse(text)
    except ValueError:
        return _parse_iso(text)


def _parse_iso(text: str) -> float:
    from datetime import UTC, datetime, timedelta

    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    since_epoch = moment - datetime(1970, 1, 1, tzinfo=UTC)
    return float(since_epoch // timedelta(milliseconds=1))


def _day_of(fields: dict[str, int]) -> int:
    """The day that the fields name, counted from 1 January 1970. An absent field takes its value from that date."""
    year = fields.get("y", 1970)
    if fields.get("G"):  # BC
        year = 1 - year
    if "D" in fields:
        return _day_number(year, 1, 1) + fields["D"] - 1
    day = _day_number(year, fields.get("M", 1), fields.get("d", 1))
    if "d" not in fields and ("E" in fields or "u" in fields):  # the first such day of the month
        weekday = fields["E"] if "E" in fields else fields["u"] - 1
        day += (weekday - _weekday(day)) % 7
    return day


def _time_of_day(fields: dict[str, int]) -> int:
    """The milliseconds since midnight that the fields name."""
    hour_of_half_day = fields.get("h", fields.get("K", 0)) % 12
    hour_by_am_pm = hour_of_half_day + 12 * fields.get("a", 0)
    hour = fields.get("H", fields.get("k", hour_by_am_pm)) % 24
    minutes = hour * 60 + fields.get("m", 0)
    seconds = minutes * 60 + fields.get("s", 0)
    return seconds * 1000 + fields.get("S", 0)


def _field_values(milliseconds: int) -> dict[str, int]:
    """The value of each pattern letter at this moment."""
    day, time = divmod(milliseconds, _MILLISECONDS_PER_DAY)
    year, month, day_of_month = _calendar_date(day)
    weekday = _weekday(day)
    hour = time // 3_600_000
    return {
        "G": int(year <= 0),
        "y": year if year > 0 else 1 - year,
        "M": month,
        "d": day_of_month,
        "D": day - _day_number(year, 1, 1) + 1,
        "E": weekday,
        "u": weekday + 1,
        "a": hour // 12,
        "H": hour,
        "k": hour or 24,
        "K": hour % 12,
        "h": hour % 12 or 12,
        "m": time // 60_000 % 60,
        "s": time // 1000 % 60,
        "S": time % 1000,
    }


def _weekday(day_number: int) -> int:
    """The day of the week, from 0 for Monday."""
    return (day_number + 3) % 7


def _split(pattern: str) -> list[tuple[str, int]]:
    """Cut a pattern into its fields, as (letter, repeats), and its literal text, as (text, 0)."""
    parts = []
    for match in re.finditer(r"([A-Za-z])\1*|''|'(?:[^']|'')*'|.", pattern, re.DOTALL):
        if match[1]:
            letter = _SYNONYMS.get(match[1], match[1])
            if letter not in (*_LIMITS, *_NAMES, *_ZONE_LETTERS):
                raise ValueError(f"the letter {letter} is not supported")
            parts.append((letter, len(match[0])))
        elif match[0] == "'":
            raise ValueError("a quote is not closed")
        else:
            is_quoted = len(match[0]) > 2
            literal = match[0][1:-1] if is_quoted else match[0]
            parts.append((literal.replace("''", "'"), 0))
    return parts


def _is_number(letter: str, count: int) -> bool:
    return count > 0 and letter in _LIMITS and not (letter == "M" and count > 2)


def _expression(letter: str, count: int, before_number: bool) -> str:
    """The regular expression for one part of a pattern. A field's text is its one group."""
    if not count:
        return re.escape(letter)
    if _is_number(letter, count):
        most_digits = count if before_number else 9  # only its width can end a number that another follows
        return rf"[ \t]*+([0-9]{{1,{most_digits}}}+)"
    if letter in _ZONE_LETTERS:
        return rf"[ \t]*+((?:GMT)?[+-][0-9]{{1,2}}?(?::?[0-9]{{2}})?(?![0-9])|{_ZONE_NAMES})"
    abbreviations = [name[:3] for name in _NAMES[letter]]
    names = "|".join([*_NAMES[letter], *abbreviations])
    return rf"[ \t]*+({names})"


def _field_value(letter: str, count: int, word: str) -> int:
    if letter in _ZONE_LETTERS:
        return _zone_minutes(word.upper())
    if not _is_number(letter, count):
        abbreviations = [name[:3].lower() for name in _NAMES[letter]]
        index = abbreviations.index(word[:3].lower())
        return index + 1 if letter == "M" else index
    if letter == "y" and count <= 2 and len(word) == 2:
        return _FIRST_TWO_DIGIT_YEAR + (int(word) - _FIRST_TWO_DIGIT_YEAR) % 100
    lowest, highest = _LIMITS[letter]
    if not lowest <= int(word) <= highest:
        raise ValueError(word)
    return int(word)


def _zone_minutes(word: str) -> int:
    """How far a time zone, given by name or as in `GMT+1:30`, is ahead of UTC."""
    if word in _ZONE_HOURS:
        return round(60 * _ZONE_HOURS[word])
    offset = word.removeprefix("GMT").replace(":", "")
    digits = offset[1:]
    has_minutes = len(digits) > 2
    minutes = 60 * int(digits[:-2]) + int(digits[-2:]) if has_minutes else 60 * int(digits)
    return -minutes if offset[0] == "-" else minutes


def _field_text(letter: str, count: int, values: dict[str, int]) -> str:
    if letter == "z":
        return "UTC" if count < 4 else "Coordinated Universal Time"
    if letter == "Z":
        return "+0000"
    if letter == "X":
        return "Z"
    value = values[letter]
    if letter == "y" and count == 2:
        value %= 100
    if _is_number(letter, count):
        return str(value).zfill(count)
    index = value - 1 if letter == "M" else value
    name = _NAMES[letter][index]
    return name if count > 3 else name[:3]


def _day_number(year: int, month: int, day: int) -> int:
    """The days from 1 January 1970 to this date."""
    years, months = divmod((year + 4800) * 12 + month - 3, 12)  # counted from a March, so leap days come last
    julian = day + (153 * months + 2) // 5 + 365 * years + years // 4 - 32_083 - _EPOCH_DAY_NUMBER
    gregorian = julian - years // 100 + years // 400 + 38
    return gregorian if gregorian >= _FIRST_GREGORIAN_DAY else julian


def _calendar_date(day_number: int) -> tuple[int, int, int]:
    """The year, month and day: the inverse of `_day_number`."""
    centuries = 0
    days = day_number + _EPOCH_DAY_NUMBER + 32_082
    if day_number >= _FIRST_GREGORIAN_DAY:
        centuries = (4 * (days - 38) + 3) // 146_097
        days -= 38 + 146_097 * centuries // 4
    years = (4 * days + 3) // 1461
    days -= 1461 * years // 4
    months = (5 * days + 2) // 153  # since March
    year = 100 * centuries + years - 4800 + months // 10
    month = (months + 2) % 12 + 1
    day = days - (153 * months + 2) // 5 + 1
    return year, month, day
