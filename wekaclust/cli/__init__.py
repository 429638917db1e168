"""The command line: the only layer that prints, exits, or imports click and rich."""

import gc
import os
import sys


def main() -> None:
    # A small run is mostly imports. Their objects never become garbage, and BLAS's idle threads only spin.
    gc.set_threshold(200_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ["NUMBA_OPT"] = "0"  # spares numba machine code of its own, which we never run
    from wekaclust.cli.app import INTERRUPTED, PIPE_CLOSED, execute
    from wekaclust.memory import keep_freed_memory

    keep_freed_memory()
    _clean_up_when_stopped()
    status = execute(sys.argv[1:])
    if status in (INTERRUPTED, PIPE_CLOSED):
        from wekaclust.files import discard_drafts

        discard_drafts()
        os._exit(status)  # without waiting for what other threads have begun
    gc.freeze()
    sys.exit(status)


def _clean_up_when_stopped() -> None:
    """On SIGTERM and SIGHUP, remove unfinished files and then end by that signal, as the sender expects."""
    import signal

    from wekaclust.files import discard_drafts

    def stop(number: int, _: object) -> None:
        discard_drafts()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, stop)
