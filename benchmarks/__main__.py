"""`python -m benchmarks [WORD ...]` runs the cases whose title has one of the words, or all of them."""

import os
import pkgutil
import sys
from importlib import import_module
from pathlib import Path

# Where these are set they hold BLAS back, which would flatter us against the libraries.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)


def main(words):
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("cases"))]))
    cases = [case for name in names for case in import_module(f"benchmarks.cases.{name}").CASES]
    # Processes go first, while this one is small: a child's peak memory starts from its parent's.
    cases.sort(key=lambda case: type(case).__name__ == "AgainstLibrary")

    print("| Work | Peer | Peer's time | Ours | Ratio | Our peak memory | Target |\n|---|---|---|---|---|---|---|")
    for case in cases:
        if not words or any(word.lower() in case.title.lower() for word in words):
            print(case.measure().row(case.title, case.target), flush=True)


main(sys.argv[1:])
