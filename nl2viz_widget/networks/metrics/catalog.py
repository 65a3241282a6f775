"""Every metric by name, with what it makes of weights."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from nl2viz_widget.core.text import tr
from nl2viz_widget.networks.graph import Array, Graph
from nl2viz_widget.networks.metrics import betweenness, closeness, communities, local, spectral


class Metric(NamedTuple):
    compute: Callable[[Graph, Array | None], Array]
    # What it takes a weight to be. None: it takes none.
    weights: Literal["strength", "distance"] | None = None
    # Whether networkx reads the attribute `weight` for it unless told otherwise.
    weighted_by_default: bool = False
    categorical: bool = False
    # How many nodes it starts from. Fewer than all makes it an estimate.
    sources: Callable[[Graph, bool], int] | None = None


METRICS = {
    "degree": Metric(local.degree),
    "in_degree": Metric(local.in_degree),
    "out_degree": Metric(local.out_degree),
    "weighted_degree": Metric(local.weighted_degree, "strength", weighted_by_default=True),
    "degree_centrality": Metric(local.normalised(local.degree)),
    "in_degree_centrality": Metric(local.normalised(local.in_degree)),
    "out_degree_centrality": Metric(local.normalised(local.out_degree)),
    "betweenness_centrality": Metric(betweenness.compute, "distance", sources=betweenness.sources),
    "closeness_centrality": Metric(closeness.compute, "distance", sources=closeness.sources),
    "eigenvector_centrality": Metric(spectral.eigenvector, "strength"),
    "pagerank_centrality": Metric(spectral.pagerank, "strength", weighted_by_default=True),
    "community": Metric(communities.louvain, "strength", True, categorical=True),
    "component": Metric(communities.components, categorical=True),
    "clustering": Metric(local.clustering),
    "core_number": Metric(local.core_number),
}
ALIASES = {
    "betweenness": "betweenness_centrality",
    "closeness": "closeness_centrality",
    "eigenvector": "eigenvector_centrality",
    "pagerank": "pagerank_centrality",
    "strength": "weighted_degree",
    "communities": "community",
    "components": "component",
    "clustering_coefficient": "clustering",
    "core": "core_number",
    "k_core": "core_number",
}


def title(name: str) -> str:
    """A metric or attribute as it stands in a legend or a sentence."""
    return {
        "degree": tr("degree"),
        "in_degree": tr("in-degree"),
        "out_degree": tr("out-degree"),
        "weighted_degree": tr("weighted degree"),
        "degree_centrality": tr("degree centrality"),
        "in_degree_centrality": tr("in-degree centrality"),
        "out_degree_centrality": tr("out-degree centrality"),
        "betweenness_centrality": tr("betweenness centrality"),
        "closeness_centrality": tr("closeness centrality"),
        "eigenvector_centrality": tr("eigenvector centrality"),
        "pagerank_centrality": "PageRank",
        "community": tr("community"),
        "component": tr("component"),
        "clustering": tr("clustering coefficient"),
        "core_number": tr("core number"),
    }.get(name, name)
