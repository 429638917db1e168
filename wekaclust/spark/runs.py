"""What `--spark` and `--partitions` ask for: the checks before Spark starts, and loading a job's files."""

from collections.abc import Sequence
from typing import NamedTuple

from wekaclust.data.format import Format
from wekaclust.fitting.base import Clusterer
from wekaclust.spark.context import check_installation, context_for
from wekaclust.spark.loading import check_path, load
from wekaclust.spark.table import Table


class Spark(NamedTuple):
    master: str
    partitions: int | None  # None chooses their number by the size of the files

    def check(self, paths: Sequence[str | None], scheme: Clusterer | None = None) -> None:
        """Refuse whatever can be refused now, because Spark takes seconds to start."""
        if scheme:
            scheme.check_for_parts()
        for path in paths:
            if path:
                check_path(path)
        check_installation(self.master)

    def load(self, path: str, form: Format, class_attribute: str | None, is_saved: bool = False) -> Table:
        """Read a file or a folder on the executors. Rows that will be saved also keep their cells as read."""
        return load(context_for(self.master), path, form, class_attribute, self.partitions, is_saved)
