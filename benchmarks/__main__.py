"""`python -m benchmarks [WORD ...]` runs the cases whose title has one of the words, or all of them."""

import os
import sys

# Where these are set they hold BLAS back, which would flatter us against the libraries.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)


def main(words):
    from benchmarks import against_libraries, against_weka

    print("| Work | Peer | Peer's time | Ours | Ratio | Our peak memory | Target |\n|---|---|---|---|---|---|---|")
    for case in (*against_weka.CASES, *against_libraries.CASES):
        if not words or any(word.lower() in case.title.lower() for word in words):
            print(case.measure().row(case.title, case.target), flush=True)


main(sys.argv[1:])
