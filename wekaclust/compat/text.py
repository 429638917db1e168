"""Weka's quoting, and padding by Java's idea of length."""

_ESCAPES = str.maketrans(
    {"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\t": "\\t", "\n": "\\n", "\r": "\\r", "\x1e": "\\u001E"}
)
# Weka leaves the control characters bare, and then reads them back as separators.
_NEEDS_QUOTES = frozenset(" ,{}" + "".join(map(chr, range(0x20))))


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def quote(text: str) -> str:
    """A name, label or string as ARFF holds it."""
    escaped = escape(text)
    if escaped != text or text in ("", "?") or not _NEEDS_QUOTES.isdisjoint(text):
        return f"'{escaped}'"
    return text


def length(text: str) -> int:
    """Java's length of a string. It counts UTF-16 units, so an emoji counts twice."""
    if text.isascii():
        return len(text)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def left(text: str, width: int) -> str:
    return text + " " * (width - length(text))


def right(text: str, width: int) -> str:
    return " " * (width - length(text)) + text
