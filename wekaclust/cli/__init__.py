"""The command line: the only layer that prints, exits, or imports click and rich."""

import gc
import os
import sys


def main() -> None:
    """The program's entry point. It configures the process before anything imports numpy."""
    gc.set_threshold(200_000)  # a small run is mostly imports, whose objects never become garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # BLAS's idle threads would only spin
    os.environ["NUMBA_OPT"] = "0"  # numba's own machine code is never run, so it need not be optimised
    from wekaclust.cli.app import INTERRUPTED, PIPE_CLOSED, execute
    from wekaclust.memory import keep_freed_memory

    keep_freed_memory()
    _clean_up_when_stopped()
    status = execute(sys.argv[1:])
    if status in (INTERRUPTED, PIPE_CLOSED):
        from wekaclust.files import discard_drafts

        discard_drafts()
        os._exit(status)  # without waiting for what other threads have begun
    gc.freeze()  # spares the collection at exit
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
        if number and signal.getsignal(number) == signal.SIG_DFL:  # an ignored signal, as under nohup, stays ignored
            signal.signal(number, stop)
