"""Numbers as people write them: with a decimal point or comma, grouped thousands, a currency or a unit."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

POINT = "."
COMMA = ","
NOT_AVAILABLE = frozenset(["NA", "N/A", "n/a", "#N/A", "<NA>", "na", "NaN", "nan", "NAN", "null", "NULL"])

_SPACES = " \xa0\u202f\u2009"
_APOSTROPHES = "'’"
_CURRENCY_SIGNS = "$¢£¥₹₩₽₺₪₫₱₦₴฿€￥"
_CURRENCY_CODES = (
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD INR BRL MXN SEK NOK DKK PLN CZK HUF RUB TRY ZAR KRW SGD HKD AED IDR "
    "Rs Rs. kr kr. Fr. zł Kč Ft 元 円"
)
# Only these make a number of a text. With any word, `2 door` and `12 Main` would be numbers too.
_UNITS = (
    "% ‰ ° °C °F K mg µg μg g kg Kg KG t oz lb lbs nm µm μm mm cm m km in ft yd mi m² km² sqft ha m³ cc ml mL cl l L "
    "gal ms s sec min h hr hrs km/h kmh mph m/s kmpl mpg rpm W kW MW Wh kWh MWh V mV mA mAh Hz kHz MHz GHz hp bhp Nm "
    "Pa hPa kPa bar psi mmHg bpm cal kcal kJ dB ppm mg/dL mg/L mmol/L kB KB MB GB TB px pcs "
    "second seconds minute minutes hour hours day days week weeks month months year years yr yrs mile miles"
)
_ALSO_WITHOUT_SPACE = ("%", "‰", "°", "m", "g", "元", "円")  # other single letters make codes: 1960s, 4K
_PLURALS = ("lbs", "hrs", "yrs", "seconds", "minutes", "hours", "days", "weeks", "months", "years", "miles")
_SYNONYMS = {"EUR": "€", "GBP": "£", "INR": "₹", "￥": "¥", "Kg": "kg", "KG": "kg", "mL": "ml", "L": "l"}

# Texts that differ only in digits other than 0 are spelled alike, so each shape is parsed once.
_TO_SHAPE = str.maketrans("23456789", "11111111")
_LONGEST_NUMBER = 400
_TO_PYTHON = {
    mark: str.maketrans({mark: ".", **dict.fromkeys(grouping + _SPACES + _APOSTROPHES)})
    for mark, grouping in ((POINT, COMMA), (COMMA, POINT))
}


class Spelling(NamedTuple):
    marks: str  # the decimal marks with which it is a number: one of them, or both
    is_ambiguous: bool  # whether its value depends on the mark, as that of 1,234 does
    digits: slice  # where the number itself stands
    sign: float
    unit: str
    is_amount: bool  # with a unit, brackets or apostrophes, for which Weka's converters make a label

    def value(self, text: str, mark: str) -> float:
        return self.sign * float(text[self.digits].translate(_TO_PYTHON[mark]) or 0)


def missing_numbers(missing: Iterable[str]) -> set[str]:
    """The texts that mean a missing value in a column of numbers."""
    return {"", *missing, *NOT_AVAILABLE}


def spelling_of(text: str) -> Spelling | None:
    """None if it is no number."""
    if len(text) > _LONGEST_NUMBER:
        return None
    return _spelling_of_shape(text.translate(_TO_SHAPE))


def is_number(text: str) -> bool:
    return spelling_of(text) is not None


def is_unit(text: str) -> bool:
    return text in _unit_names() or text in tuple(_CURRENCY_SIGNS)


def plain_numbers(texts: Sequence[str]) -> list[float] | None:
    """All at once, if they have no more than digits, signs, points and exponents."""
    characters = "".join(texts)
    if not characters.isascii() or characters.encode().translate(None, b"0123456789+-.eE"):
        return None
    try:
        return list(map(float, texts))
    except ValueError:
        return None


def shows_mark(texts: Iterable[str], mark: str) -> bool:
    """Whether one of these numbers can be read only with this decimal mark."""
    spellings = (spelling_of(text) for text in texts if mark in text)
    return any(spelling and spelling.marks == mark for spelling in spellings)


@lru_cache(1 << 14)
def _spelling_of_shape(shape: str) -> Spelling | None:
    if "1" not in shape and "0" not in shape:
        return _spelling_without_digits(shape)
    parts = re.fullmatch(r"([^0-9]*?\.??)([.,]?[0-9](?:.*[0-9])?[.,]?)([^0-9]*)", shape)
    if not parts:
        return None
    before, digits, after = parts.groups()
    marks = "".join(mark for mark in (POINT, COMMA) if _digits_syntax(mark).fullmatch(digits))
    affixes = _affixes(before, after) if marks else None
    if affixes is None:
        return None
    sign, unit = affixes
    is_ambiguous = len(marks) == 2 and (POINT in digits or COMMA in digits)
    is_amount = bool(unit or after) or any(each in digits for each in _APOSTROPHES)
    return Spelling(marks, is_ambiguous, slice(*parts.span(2)), sign, unit, is_amount)


def _spelling_without_digits(text: str) -> Spelling | None:
    if infinity := re.fullmatch("([-−+]?)([Ii]nf(?:inity)?)", text):
        sign = 1.0 if infinity[1] in ("", "+") else -1.0
        return Spelling(POINT + COMMA, False, slice(*infinity.span(2)), sign, "", False)
    currency = text.replace("-", "", 1).strip()
    if "-" in text and currency in tuple(_CURRENCY_SIGNS):  # zero, in a spreadsheet's accounting format
        return Spelling(POINT + COMMA, False, slice(0, 0), 1.0, currency, True)
    return None


@cache
def _digits_syntax(mark: str) -> re.Pattern[str]:
    point = re.escape(mark)
    other_mark = COMMA if mark == POINT else POINT
    plain = rf"(?:[0-9]++(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?"
    thousands = rf"[1-9][0-9]{{0,2}}([{other_mark}{_SPACES}{_APOSTROPHES}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == POINT else ""  # as in India: 1,23,456
    return re.compile(rf"{plain}|(?:{thousands}{lakhs})(?:{point}[0-9]*)?")


def _affixes(before: str, after: str) -> tuple[float, str] | None:
    """The sign and the unit that the text around the digits gives, or None if it says anything else."""
    signs = re.findall("[-−+(]", before)
    if after.endswith("-"):  # as accounting programs write a credit
        signs.append("-")
        after = after[:-1]
    if len(signs) > 1 or after.count(")") != signs.count("("):
        return None
    sign = -1.0 if signs and signs != ["+"] else 1.0
    prefix = re.sub("[-−+(]", "", before)
    suffix = after.replace(")", "")
    if not prefix and not suffix:
        return sign, ""
    if prefix.strip() and suffix.strip():
        return None
    unit = prefix.strip() or suffix.strip()
    is_spaced = unit not in (prefix, suffix)
    if re.fullmatch(f"[A-Z]{{0,2}}[{_CURRENCY_SIGNS}]", unit):
        is_known = True
    elif prefix.strip():
        # Neither USD12 nor EUR-12 is taken, since identifiers look so.
        is_known = unit in _CURRENCY_CODES.split() and (is_spaced or unit.endswith("."))
    else:
        is_known = unit in _unit_names() and (is_spaced or len(unit) > 1 or unit in _ALSO_WITHOUT_SPACE)
    if not is_known:
        return None
    return sign, unit[:-1] if unit in _PLURALS else _SYNONYMS.get(unit, unit)


@cache
def _unit_names() -> frozenset[str]:
    return frozenset([*_UNITS.split(), *_CURRENCY_CODES.split()])
