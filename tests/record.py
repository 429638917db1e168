"""Records Weka's output for the cases that have none yet: `python -m tests.record`."""

from tests.oracle import weka
from tests.support import FIXTURES, recorded_cases

for name, arguments in recorded_cases().items():
    if not (target := FIXTURES / "recorded" / f"{name}.txt").exists():
        target.write_bytes(weka(arguments, FIXTURES))
