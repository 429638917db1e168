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
    from benchmarks import interfaces, schemes
    from benchmarks.against_libraries import AgainstLibrary

    def is_wanted(title):
        return not words or any(word.lower() in title.lower() for word in words)

    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("cases"))]))
    cases = [*schemes.CASES, *(case for name in names for case in import_module(f"benchmarks.cases.{name}").CASES)]
    # Processes go first, while this one is small: a child's peak memory starts from its parent's.
    cases.sort(key=lambda case: isinstance(case, AgainstLibrary))
    print("| Work | Time | Peak memory | Peer | Ratio | Target |\n|---|---|---|---|---|---|")
    for case in (case for case in cases if is_wanted(case.title)):
        measured = case.measure()
        print(measured.row(case.title, case.target or measured.usual_target()), flush=True)
    if subjects := [subject for subject in schemes.SUBJECTS if is_wanted(f"interfaces: {subject.scheme}")]:
        print(f"\n| Seconds | {' | '.join(interfaces.COMMANDS)} |\n|---|{'---|' * len(interfaces.COMMANDS)}")
        for subject in subjects:
            print(interfaces.interface_row(subject), flush=True)


main(sys.argv[1:])
