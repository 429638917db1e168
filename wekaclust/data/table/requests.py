"""What the options and the training data say of each column of a table."""

from typing import NamedTuple

from wekaclust.data.dataset import Attribute, free_name
from wekaclust.data.format import Format
from wekaclust.data.ranges import find_columns


class ColumnRequest(NamedTuple):
    name: str
    declared: Attribute | None
    is_carried: bool  # not clustered, so it may hold anything


def column_requests(header: list[str], form: Format) -> list[ColumnRequest]:
    has_index = len(header) > 1 and not header[0]
    names = list(header)
    taken = set(names)
    for column in range(has_index, len(names)):
        if not names[column]:
            wanted = f"att{column + 1}"
            names[column] = free_name(wanted, taken) if wanted in taken else wanted
    first = 1 if has_index and not form.as_weka else 0  # positions are those of the table without its index
    declared: dict[int, Attribute] = {}
    for each in form.declared:
        for column in find_columns([each.columns], names[first:], each.flag):
            declared.setdefault(first + column, each.like)
    if form.like is None:
        carried = {first + column for column in find_columns(form.ignored, names[first:], "--ignore")}
    else:
        known = form.known
        for column, name in enumerate(names):
            if name in known and (column not in declared or declared[column].kind == known[name].kind):
                declared[column] = known[name]
        carried = set(range(len(names))).difference(declared)
    if has_index:
        carried.add(0)
    return [ColumnRequest(name, declared.get(column), column in carried) for column, name in enumerate(names)]
