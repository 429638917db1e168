"""Schemes that come from a paste, which anyone may have written."""

from wekaclust.errors import OptionError, shown
from wekaclust.fitting.base import Clusterer, parse
from wekaclust.scheme.base import Scheme
from wekaclust.verify.paste import Paste

# A word processor puts curly quotes and a dash in place of the plain ones.
_PLAIN_MARKS = str.maketrans("\u201c\u201d\u2013", '""-')


def pasted_scheme(paste: Paste) -> Clusterer:
    """The first reading of the Scheme line that parses. A scheme that would read or write a file is refused."""
    refusals = []
    for reading in paste.scheme_readings():
        try:
            scheme = parse(reading.translate(_PLAIN_MARKS))
        except OptionError as refusal:
            refusals.append(refusal)
        else:
            refuse_files(scheme, "Scheme", "If you trust it, give the scheme yourself with --scheme.")
            return scheme
    raise OptionError(f"its Scheme line cannot be used. {refusals[0]}")


def refuse_files(scheme: Scheme, label: str, advice: str) -> None:
    inputs, outputs = scheme.files()
    if inputs:
        action = f"read {shown(inputs[0])}"
    elif outputs:
        action = f"write {shown(outputs[0])}"
    elif _writes_unnamed_file(scheme):
        action = "write a file"
    else:
        return
    raise OptionError(f"its {label} line would {action}, and a paste may not use files. {advice}")


def _writes_unnamed_file(scheme: Scheme) -> bool:
    """OPTICS -F makes up a name, so `files` cannot list it."""
    return getattr(scheme, "writes_file", False) or any(map(_writes_unnamed_file, scheme.inner_schemes()))
