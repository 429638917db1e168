"""`--html`: one file, for use offline, with the report, the indices and the plots."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

from plotly.offline import get_plotlyjs

from wekaclust import __version__
from wekaclust.analysis.indices import Metrics
from wekaclust.evaluation.modes import Run
from wekaclust.files import FilePath, writing
from wekaclust.report.explorer import render
from wekaclust.report.metrics_text import index_remarks, index_rows
from wekaclust.report.page.points import points_of
from wekaclust.report.plots import canvas
from wekaclust.report.plots.columns import PlotTable
from wekaclust.report.plots.kinds import Choices, drawing, fitting_kinds
from wekaclust.report.wording import counted

_CAPTIONS = {
    "tree": "Tree",
    "reachability": "Reachability",
    "umatrix": "U-matrix",
    "means": "Cluster means",
    "silhouette": "Silhouettes",
    "matrix": "Scatter matrix",
}
_MOST_DISTRIBUTIONS = 4
_LONGEST_REPORT = 1_000_000  # in characters; DBSCAN's has a line for each row


def save_page(run: Run, metrics: Metrics, path: FilePath, label: str | None = None) -> None:
    """The page has no cell of a column that was left out of the clustering, but for the class and `label`."""
    table = PlotTable.for_sharing(run, label)._replace(metrics=metrics)
    assets = files(__package__)
    shared_fits = tuple(fit._replace(model=fit.model.for_sharing()) for fit in run.fits)
    report = render(run._replace(fits=shared_fits))
    points, remark = points_of(table)
    indices = (f"<tr><th>{name}</th><td>{figure}</td></tr>" for name, figure in index_rows(run, metrics))
    page = Template(assets.joinpath("page.html").read_text("utf-8")).substitute(
        title=escape(table.title),
        scheme=escape(str(run.scheme)),
        summary=f"{counted(len(table.rows))} in {counted(len(metrics.clusters), 'cluster')}",
        sampling=escape(remark),
        indices="\n".join(indices),
        index_remarks=escape(" ".join(index_remarks(run, metrics))),
        figures="\n".join(_figures(table, fitting_kinds(run))) if len(table.rows) else "",
        report=escape(_shortened(report)),
        version=__version__,
        points=points,
        plotly=get_plotlyjs(),
        script=assets.joinpath("assignments.js").read_text("utf-8"),
    )
    with writing(path) as file:
        file.write(page.encode("utf-8", "backslashreplace"))


def _figures(table: PlotTable, kinds: list[str]) -> Iterator[str]:
    plots = [(caption, kind, Choices()) for kind, caption in _CAPTIONS.items()]
    for place in table.usual[:_MOST_DISTRIBUTIONS]:
        name = table.rows.names[place]
        plots.append((f"Distribution of {name}", "distribution", Choices(x=name)))
    for caption, kind, choices in plots:
        if kind in kinds:
            svg = canvas.render(drawing(kind, table, choices), "svg")
            image = b64encode(svg).decode()
            yield (
                f"<figure><figcaption>{escape(caption)}</figcaption>"
                f'<img alt="{escape(caption)}" src="data:image/svg+xml;base64,{image}"></figure>'
            )


def _shortened(report: str) -> str:
    """A long report without its middle, cut at line ends."""
    if len(report) <= _LONGEST_REPORT:
        return report
    start = report[: _LONGEST_REPORT // 4]
    start = start[: start.rfind("\n") + 1]
    end = report[-_LONGEST_REPORT // 4 :]
    end = end[end.find("\n") + 1 :]
    omitted = report.count("\n", len(start), len(report) - len(end))
    return f"{start}\n[This page leaves out {counted(omitted, 'line')} here. The printed report has them.]\n\n{end}"
