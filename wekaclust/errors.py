"""The errors that a user can cause and mend. The command line shows them without a traceback."""

from collections.abc import Iterable


class WekaclustError(Exception):
    """The message gives the cause, the place and, where there is one, the fix."""


class OptionError(WekaclustError):
    """A scheme string or an option is wrong."""


class DataError(WekaclustError):
    """A file cannot be read or written, or its data does not suit the scheme."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known words, or nothing if none is near."""
    from difflib import get_close_matches

    by_lower_case = {word.lower(): word for word in known}
    nearest = get_close_matches(typed.lower(), by_lower_case, n=1)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""


def shown(text: str, longest: int = 60) -> str:
    """A user's text, quoted for a message: on one line, and cut if it is long."""
    return repr(text if len(text) <= longest else text[:longest] + "...")


def shell_word(text: str) -> str:
    """A user's text, ready to paste into a shell."""
    import shlex

    return text if text.isalnum() else shlex.quote(" ".join(text.splitlines()))


def ignore_advice(names: list[str]) -> str:
    """The option that leaves these attributes out, for a message. It lists at most ten."""
    listed = shell_word(",".join(names[:10]))
    ellipsis = ",..." if len(names) > 10 else ""
    return f"--ignore {listed}{ellipsis}"
