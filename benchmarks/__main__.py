"""`python -m benchmarks [WORD ...]` runs the cases whose title has one of the words, or all; -WORD bars some."""

import os
import pkgutil
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median

# Where these are set they hold BLAS back, which would flatter us against the libraries.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)


def measured_row(case, outcomes):
    outcomes.append(measured := case.measure())
    return measured.row(case.title, case.target or measured.usual_target())


def main(words):
    from benchmarks import interfaces, schemes
    from benchmarks.against_libraries import AgainstLibrary
    from benchmarks.harness import SLOW_SECONDS

    def is_wanted(title):
        chosen, barred = (
            [each.lower().lstrip("-") for each in words if each.startswith("-") == no] for no in (False, True)
        )
        is_chosen = not chosen or any(word in title.lower() for word in chosen)
        return is_chosen and not any(word in title.lower() for word in barred)

    def show(title, make_row):
        try:
            print(make_row(), flush=True)
        except AssertionError as failure:
            failed.append(title)
            print(f"| {title} | **failed**: {' '.join(str(failure).split())[:200]} |", flush=True)

    failed, outcomes = [], []
    names = (module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("cases"))]))
    cases = [*schemes.CASES, *(case for name in names for case in import_module(f"benchmarks.cases.{name}").CASES)]
    # Processes go first, while this one is small: a child's peak memory starts from its parent's.
    cases.sort(key=lambda case: isinstance(case, AgainstLibrary))
    print("| Work | Time | Peak memory | Peer | Ratio | Target |\n|---|---|---|---|---|---|")
    for case in (case for case in cases if is_wanted(case.title)):
        show(case.title, partial(measured_row, case, outcomes))
    if slow := [each.ratio for each in outcomes if each.peer.startswith("Weka") and each.peer_seconds > SLOW_SECONDS]:
        print(f"\nWeka took over {SLOW_SECONDS} s in {len(slow)} cases. Their median is at least {median(slow):.3g}x.")
    if subjects := [subject for subject in schemes.SUBJECTS if is_wanted(f"interfaces: {subject.scheme}")]:
        print(f"\n| Seconds | {' | '.join(interfaces.COMMANDS)} |\n|---|{'---|' * len(interfaces.COMMANDS)}")
        for subject in subjects:
            show(subject.scheme, partial(interfaces.interface_row, subject))
    return bool(failed)


sys.exit(main(sys.argv[1:]))
