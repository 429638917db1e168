"""Java's SimpleDateFormat, in English and in UTC. A date is milliseconds since 1970."""

import re
from functools import cache

ISO_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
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
_LIMITS = {"M": (1, 12), "d": (1, 31), "D": (1, 366), "u": (1, 7), "H": (0, 23), "k": (1, 24), "K": (0, 11)}
_LIMITS |= {"h": (1, 12), "m": (0, 59), "s": (0, 59), "S": (0, 999), "y": (1, 999_999)}
_ZONE_LETTERS = "zZX"
# Y is the week's year. Without a week in the pattern, its writer meant the year.
_SYNONYMS = {"Y": "y", "L": "M"}
_DAY = 86_400_000
_FIRST_GREGORIAN_DAY = -141_427  # 15 October 1582; Java counts earlier days in the Julian calendar
_EPOCH_DAY_NUMBER = 2_440_588
# Java's window for two-digit years moves with the clock. A fixed one keeps results repeatable.
_FIRST_TWO_DIGIT_YEAR = 1950


@cache
def date_format(pattern: str) -> "DateFormat":
    """Raises ValueError, naming the fault, if the pattern is not valid."""
    return DateFormat(pattern)


class DateFormat:
    def __init__(self, pattern: str) -> None:
        self._parts = _split(pattern)
        self._fields = [(letter, count) for letter, count in self._parts if count]
        following = [*self._parts[1:], ("", 0)]
        pieces = (_expression(*part, _is_number(*after)) for part, after in zip(self._parts, following, strict=False))
        self._expression = re.compile("".join(pieces), re.IGNORECASE)

    def parse(self, text: str) -> float:
        """As in Java, text after the date is ignored. Raises ValueError."""
        if not (match := self._expression.match(text)):
            raise ValueError(text)
        found = {
            letter: _field_value(letter, count, word)
            for (letter, count), word in zip(self._fields, match.groups(), strict=True)
        }
        year = 1 - found.get("y", 1970) if found.get("G") else found.get("y", 1970)
        day = _day_number(year, found.get("M", 1), found.get("d", 1))
        if "D" in found:
            day = _day_number(year, 1, 1) + found["D"] - 1
        elif "d" not in found and ("E" in found or "u" in found):  # the first such day of the month
            weekday = found["E"] if "E" in found else found["u"] - 1
            day += (weekday - _weekday(day)) % 7
        half_day_hour = found.get("h", found.get("K", 0)) % 12 + 12 * found.get("a", 0)
        hour = found.get("H", found.get("k", half_day_hour)) % 24
        seconds = (hour * 60 + found.get("m", 0)) * 60 + found.get("s", 0)
        local_time = day * _DAY + seconds * 1000 + found.get("S", 0)
        # Java's strict parser refuses a field that the date does not have, be it 30 February or 1:05 PM at hour 1.
        if any(found.get(letter, value) != value for letter, value in _field_values(local_time).items()):
            raise ValueError(text)
        return float(local_time - 60_000 * sum(found.get(letter, 0) for letter in _ZONE_LETTERS))

    def format(self, milliseconds: float) -> str:
        values = _field_values(int(milliseconds))
        return "".join(_field_text(letter, count, values) if count else letter for letter, count in self._parts)


def parse_date(text: str, pattern: str, or_iso: bool) -> float:
    """`or_iso` also takes a date in ISO 8601's usual forms, as Parquet and workbooks give them. Raises ValueError."""
    is_iso = or_iso and re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][-+:.0-9Z]+)?", text)
    if not is_iso or pattern != ISO_PATTERN:
        try:
            return date_format(pattern).parse(text)
        except ValueError:
            if not is_iso:
                raise
    from datetime import UTC, datetime, timedelta

    moment = datetime.fromisoformat(text)
    since_epoch = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return float(since_epoch // timedelta(milliseconds=1))


def _field_values(milliseconds: int) -> dict[str, int]:
    day, time = divmod(milliseconds, _DAY)
    year, month, day_of_month = _calendar_date(day)
    hour = time // 3_600_000
    values = {"y": year if year > 0 else 1 - year, "G": int(year <= 0), "M": month, "d": day_of_month}
    values |= {"D": day - _day_number(year, 1, 1) + 1, "E": _weekday(day), "u": _weekday(day) + 1, "a": hour // 12}
    values |= {"H": hour, "k": hour or 24, "K": hour % 12, "h": hour % 12 or 12}
    return values | {"m": time // 60_000 % 60, "s": time // 1000 % 60, "S": time % 1000}


def _weekday(day_number: int) -> int:
    """From 0 for Monday."""
    return (day_number + 3) % 7


def _split(pattern: str) -> list[tuple[str, int]]:
    """Fields as (letter, repeats), and literal text as (text, 0)."""
    parts = []
    for match in re.finditer(r"([A-Za-z])\1*|''|'(?:[^']|'')*'|.", pattern, re.DOTALL):
        if letter := match[1]:
            letter = _SYNONYMS.get(letter, letter)
            if letter not in (*_LIMITS, *_NAMES, *_ZONE_LETTERS):
                raise ValueError(f"the letter {letter} is not supported")
            parts.append((letter, len(match[0])))
        elif match[0] == "'":
            raise ValueError("a quote is not closed")
        else:
            quoted = len(match[0]) > 2
            parts.append(((match[0][1:-1] if quoted else match[0]).replace("''", "'"), 0))
    return parts


def _is_number(letter: str, count: int) -> bool:
    return count > 0 and letter in _LIMITS and not (letter == "M" and count > 2)


def _expression(letter: str, count: int, before_number: bool) -> str:
    if not count:
        return re.escape(letter)
    if _is_number(letter, count):
        return rf"[ \t]*+([0-9]{{1,{count if before_number else 9}}}+)"
    if letter in _ZONE_LETTERS:
        return rf"[ \t]*+((?:GMT)?[+-][0-9]{{1,2}}?(?::?[0-9]{{2}})?(?![0-9])|{_ZONE_NAMES})"
    return rf"[ \t]*+({'|'.join((*_NAMES[letter], *(name[:3] for name in _NAMES[letter])))})"


def _field_value(letter: str, count: int, word: str) -> int:
    if letter in _ZONE_LETTERS:
        return _zone_minutes(word.upper())
    if not _is_number(letter, count):
        return [name[:3].lower() for name in _NAMES[letter]].index(word[:3].lower()) + (letter == "M")
    if letter == "y" and count <= 2 and len(word) == 2:
        return _FIRST_TWO_DIGIT_YEAR + (int(word) - _FIRST_TWO_DIGIT_YEAR) % 100
    lowest, highest = _LIMITS[letter]
    if not lowest <= int(word) <= highest:
        raise ValueError(word)
    return int(word)


def _zone_minutes(word: str) -> int:
    if word in _ZONE_HOURS:
        return round(60 * _ZONE_HOURS[word])
    offset = word.removeprefix("GMT").replace(":", "")
    hours, minutes = (offset[1:-2], offset[-2:]) if len(offset) > 3 else (offset[1:], "0")
    return (int(hours) * 60 + int(minutes)) * (-1 if offset[0] == "-" else 1)


def _field_text(letter: str, count: int, values: dict[str, int]) -> str:
    if letter in _ZONE_LETTERS:
        return {"z": "UTC" if count < 4 else "Coordinated Universal Time", "Z": "+0000", "X": "Z"}[letter]
    if _is_number(letter, count):
        return str(values[letter] % 100 if (letter, count) == ("y", 2) else values[letter]).zfill(count)
    name = _NAMES[letter][values[letter] - (letter == "M")]
    return name if count > 3 else name[:3]


def _day_number(year: int, month: int, day: int) -> int:
    years, months = divmod((year + 4800) * 12 + month - 3, 12)  # counted from a March, so leap days come last
    julian = day + (153 * months + 2) // 5 + 365 * years + years // 4 - 32_083 - _EPOCH_DAY_NUMBER
    gregorian = julian - years // 100 + years // 400 + 38
    return gregorian if gregorian >= _FIRST_GREGORIAN_DAY else julian


def _calendar_date(day_number: int) -> tuple[int, int, int]:
    centuries, days = 0, day_number + _EPOCH_DAY_NUMBER + 32_082
    if day_number >= _FIRST_GREGORIAN_DAY:
        centuries = (4 * (days - 38) + 3) // 146_097
        days -= 38 + 146_097 * centuries // 4
    years = (4 * days + 3) // 1461
    days -= 1461 * years // 4
    months = (5 * days + 2) // 153
    return 100 * centuries + years - 4800 + months // 10, (months + 2) % 12 + 1, days - (153 * months + 2) // 5 + 1
