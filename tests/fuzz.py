"""Coverage-guided fuzzing: `pip install atheris`, then `python -m tests.fuzz TARGET -max_total_time=600`.

A target may succeed or raise one of our own errors. Anything else, and any hang, is a find.
"""

import io
import sys
import tempfile
import warnings
import zipfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["wekaclust"]):
    import wekaclust
    from tests import saved_models
    from tests.data.test_arff import EVERYTHING
    from tests.data.test_csv import CLEAN
    from tests.support import WEATHER
    from wekaclust.data.arff import reader as arff_reader
    from wekaclust.data.arff.writer import file_lines
    from wekaclust.data.format import Format
    from wekaclust.data.reading import read_source
    from wekaclust.data.source import Source
    from wekaclust.jit import kernels
    from wekaclust.model_file.archive import parse_saved
    from wekaclust.progress import collected_notes
    from wekaclust.scheme import registry

    import_module("wekaclust.compat.dates")
    import_module("wekaclust.data.arff.bulk")
    for name in registry.KINDS:
        registry.load(name)

_BETWEEN_MEMBERS = b"\n--member--\n"


def arff(content):
    """Through the bulk reader or the general one, by the length."""
    arff_reader.BULK_BYTES = len(content) % 2 << 30
    b"".join(file_lines(arff_reader.read_arff(Source("a.arff", content)), 6))


def csv(content):
    b"".join(file_lines(read_source(Source("a.csv", content), Format()), 6))


def scheme(content):
    str(wekaclust.parse(content.decode(errors="surrogateescape")))


def model(content):
    """Also zips the members, since no mutation gets past a zip's checksums."""
    if not content.startswith(b"PK"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for number, member in enumerate(content.split(_BETWEEN_MEMBERS)):
                archive.writestr(f"{number - 1}.npy" if number else "model.json", member)
        content = packed.getvalue()
    parse_saved(content, "m").model.describe()


def seeds(target, folder):
    if target is model:
        for name in saved_models.SCHEMES:
            wekaclust.save_model(saved_models.fitted(name), file := folder / name)
            with zipfile.ZipFile(file) as archive:
                yield _BETWEEN_MEMBERS.join(map(archive.read, archive.namelist()))
    elif target is scheme:
        yield from (str(wekaclust.parse(line)).encode() for line in saved_models.SCHEMES.values())
    else:
        texts = [EVERYTHING, WEATHER.read_text()] if target is arff else [CLEAN, "T;;\n;a;b\n1;'x y';1.234,5\n2;NA;7\n"]
        yield from map(str.encode, texts)


def main(name, *flags):
    target = {each.__name__: each for each in (arff, csv, scheme, model)}[name]
    warnings.simplefilter("error")
    # numba cannot compile instrumented code, and machine code would hide a wrong index.
    kernels.STEPS_BEFORE_LOADING = sys.maxsize

    def attempt(content):
        with suppress(wekaclust.WekaclustError), collected_notes():
            target(content)

    with tempfile.TemporaryDirectory() as corpus, collected_notes():
        for number, content in enumerate(seeds(target, Path(corpus))):
            Path(corpus, str(number)).write_bytes(content)
        atheris.Setup([name, corpus, "-timeout=20", *flags], attempt)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
