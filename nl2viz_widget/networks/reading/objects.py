"""networkx graphs of all four classes."""

from typing import Any

import numpy as np

from nl2viz_widget.networks.graph import Graph, check_size
from nl2viz_widget.networks.reading.attributes import from_records, stored_positions


def from_networkx(network: Any) -> Graph:
    check_size(len(network))
    ids = list(network)
    index = {node: position for position, node in enumerate(ids)}
    directed, multiple = network.is_directed(), network.is_multigraph()
    # The same edges in the same order as `network.edges`, without a tuple for each.
    counts, heads, records = [], [], []
    for _, neighbours in network.adjacency():
        counts.append(len(neighbours))
        heads += neighbours
        records += neighbours.values()
        check_size(edges=len(heads) // (1 if directed else 2))
    sources = np.repeat(np.arange(len(ids), dtype=np.int32), counts)
    targets = np.fromiter(map(index.__getitem__, heads), np.int32, len(heads))
    if not directed:
        once = np.flatnonzero(sources <= targets)
        sources, targets, records = (
            sources[once],
            targets[once],
            [records[i] for i in once.tolist()],
        )
    if multiple:
        parallel = [len(keyed) for keyed in records]
        check_size(edges=sum(parallel))
        sources, targets = np.repeat(sources, parallel), np.repeat(targets, parallel)
        records = [record for keyed in records for record in keyed.values()]
    nodes = from_records([_with_drawing(record) for record in network.nodes.values()])
    return Graph(
        ids,
        sources,
        targets,
        nodes,
        from_records(records),
        directed,
        directed,
        stored_positions(nodes),
    )


def _with_drawing(record: dict[Any, Any]) -> dict[Any, Any]:
    """networkx keeps what GEXF and GML say of a node's position and colour in a nested dict."""
    drawing = record.get("viz") or record.get("graphics")
    if not isinstance(drawing, dict):
        return record
    place = drawing.get("position", drawing)
    found = {axis: place[axis] for axis in "xy" if isinstance(place, dict) and axis in place}
    match drawing:
        case {"color": {"r": int(red), "g": int(green), "b": int(blue)}}:
            found["color"] = f"#{red:02x}{green:02x}{blue:02x}"
        case {"fill": str(fill)}:
            found["color"] = fill
    return found | {name: value for name, value in record.items() if value is not drawing}
