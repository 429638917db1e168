"""`wekaclust batch`."""

import threading
from collections import Counter

import click

from wekaclust.cli import options as shared
from wekaclust.cli.app import BAD_INPUT, attempt
from wekaclust.cli.batch_file import BatchLine, parse_batch
from wekaclust.cli.console import Captured, capturing, write_error, write_output
from wekaclust.data.cache import caching
from wekaclust.data.source import decoded, load
from wekaclust.files import outer_inputs
from wekaclust.parallel import map_in_order
from wekaclust.progress import collected_notes, track


@click.command("batch", short_help="Run many command lines in one process.")
@click.argument("file", type=shared.FILE, default="-")
@click.option("--encoding", metavar="NAME", default="utf-8", help="The text encoding of FILE. UTF-8 by default.")
def command(file: str, encoding: str) -> int:
    """Run the wekaclust command lines of FILE, or of standard input, one to a line.

    Lines have the shell's quoting and # comments, but no pipes, redirection or variables. Each data file is read
    once, and the output is that of the separate commands, in their order. A line sees the files that earlier lines
    wrote. One that fails is reported with its number, the others go on, and the exit status is 1.

    \b
    Example:
      for k in 2 3 4; do echo "SimpleKMeans -N $k -t iris.arff"; done | wekaclust batch
    """
    source = load(file, encoding)
    lines = parse_batch(decoded(source.text))
    finished = {line.number: threading.Event() for line in lines}
    # A file leaves the cache after the last line that mentions it.
    uses_left = Counter(path for line in lines for path in line.mentions)
    failed = 0
    with caching() as cache:

        def run(line: BatchLine) -> tuple[int, Captured]:
            token = outer_inputs.set((file,))  # so that no line overwrites the batch file
            try:
                for number in line.after:
                    finished[number].wait()
                return _run(line, f"{source.name}, line {line.number}: ")
            finally:
                outer_inputs.reset(token)
                for path in line.writes:
                    cache.forget(path)
                finished[line.number].set()

        outcomes = map_in_order(run, lines)
        for line in track(lines, "Batch"):
            status, captured = next(outcomes)
            if status != 0:
                failed += 1
            write_output(captured.output)
            write_error("".join(captured.errors))
            for path in line.mentions:
                uses_left[path] -= 1
                if not uses_left[path]:
                    cache.forget(path)
    if failed:
        write_error(f"wekaclust: {failed} of {len(lines)} lines failed.\n")
        return 1
    return 0


def _run(line: BatchLine, place: str) -> tuple[int, Captured]:
    """The line's exit status and what it would print. `place` goes in front of its error and its notes."""
    with capturing() as captured, collected_notes() as notes:
        if line.fault:
            status = BAD_INPUT
            fault = line.fault
        else:
            status, fault = attempt(line.words)
    if fault:
        captured.errors.append(f"wekaclust: error: {place}{fault}\n")
    elif status:
        captured.errors.append(f"wekaclust: error: {place}exit status {status}.\n")
    else:
        captured.errors.extend(f"wekaclust: note: {place}{text}\n" for text in dict.fromkeys(notes))
    return status, captured
