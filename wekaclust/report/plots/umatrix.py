"""A self-organising map's U-matrix."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wekaclust.report.plots.columns import Table
from wekaclust.report.plots.kinds import Choices, held_map
from wekaclust.report.plots.parts import MOST_GROUPS, add_badge, add_remark


def draw_umatrix(figure: Figure, table: Table, choices: Choices) -> None:
    model = held_map(table.run.model) if table.run else None
    assert model
    axes, hits, is_cut = figure.subplots(), model.hits, model.scheme.clusters > 0
    figure.colorbar(axes.imshow(model.u_matrix(), cmap="Greys"), label="Mean distance to the units beside")
    down, across = np.nonzero(hits)
    areas = (200 / max(hits.shape)) ** 2 * hits[down, across] / hits.max() / 2
    axes.scatter(across, down, areas, color="#e69f00", edgecolors="white", linewidths=0.4)
    if is_cut:
        labels = model.unit_labels.reshape(hits.shape)
        upright = [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(labels, axis=1))]
        level = [[(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(labels, axis=0))]
        axes.add_collection(LineCollection(upright + level, colors="#0072b2", linewidths=2, capstyle="projecting"))
        for cluster in range(min(model.cluster_count, MOST_GROUPS)):
            places = np.argwhere(labels == cluster)
            y, x = places[np.abs(places - places.mean(axis=0)).sum(axis=1).argmin()]
            add_badge(axes, x, y, cluster)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Unit across", ylabel="Unit down")
    figure.suptitle(table.title)
    add_remark(
        figure, "Dark ridges part groups. A dot's area is the unit's rows.", "Lines bound the clusters." * is_cut
    )
