"""Schemes that come from a paste, which anyone may have written."""

from wekaclust.errors import OptionError, shown
from wekaclust.fitting.base import Clusterer, parse
from wekaclust.scheme.base import Scheme
from wekaclust.verify.paste import Paste


def pasted_scheme(paste: Paste) -> Clusterer:
    refusals = []
    for reading in paste.scheme_readings():
        try:
            scheme = parse(reading.translate({0x201C: '"', 0x201D: '"', 0x2013: "-"}))  # a word processor's marks
        except OptionError as refusal:
            refusals.append(refusal)
        else:
            refuse_files(scheme, "Scheme", "If you trust it, give the scheme yourself with --scheme.")
            return scheme
    raise OptionError(f"its Scheme line cannot be used. {refusals[0]}")


def refuse_files(scheme: Scheme, label: str, advice: str) -> None:
    inputs, outputs = scheme.files()
    if inputs or outputs or _writes_unnamed_file(scheme):
        action = f"read {shown(inputs[0])}" if inputs else f"write {shown(outputs[0]) if outputs else 'a file'}"
        raise OptionError(f"its {label} line would {action}, and a paste may not use files. {advice}")


def _writes_unnamed_file(scheme: Scheme) -> bool:
    """OPTICS -F makes up a name, so `files` cannot list it."""
    return getattr(scheme, "writes_file", False) or any(map(_writes_unnamed_file, scheme.inner_schemes()))
