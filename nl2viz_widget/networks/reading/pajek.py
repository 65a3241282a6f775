"""Pajek files. networkx's reader merges nodes that share a label, and fails on unlisted ones."""

import re
from typing import Any

from nl2viz_widget.networks.graph import check_size

_FIELD = re.compile(r'"([^"]*)"|(\S+)')
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


def read_pajek(content: str) -> Any:
    import networkx as nx

    network, labels, section, row = nx.MultiDiGraph(), {}, "", 0
    links: list[tuple[int, int, dict[str, float], bool]] = []
    for line in content.splitlines():
        fields = [quoted or bare for quoted, bare in _FIELD.findall(line)]
        if not fields or fields[0].startswith("%"):
            continue
        if fields[0].startswith("*"):
            section, row = fields[0][1:].lower(), 0
            if section in ("partition", "vector") or (section == "network" and network):
                break
            if section == "vertices":
                check_size(int(fields[1]))
                network.add_nodes_from(range(1, int(fields[1]) + 1))
        elif section == "vertices":
            labels[int(fields[0])] = (fields + fields)[1]
            if len(fields) > 3 and all(map(_NUMBER.fullmatch, fields[2:4])):
                network.add_node(int(fields[0]), x=float(fields[2]), y=float(fields[3]))
        elif section in ("edges", "arcs"):
            weight = {"weight": float(fields[2])} if _NUMBER.fullmatch("".join(fields[2:3])) else {}
            links.append((int(fields[0]), int(fields[1]), weight, section == "arcs"))
        elif section in ("edgeslist", "arcslist"):
            links += [(int(fields[0]), int(to), {}, section == "arcslist") for to in fields[1:]]
        elif section == "matrix":
            row += 1
            weights = enumerate(map(float, fields), start=1)
            links += [(row, to, {"weight": weight}, True) for to, weight in weights if weight]
    if not section:
        raise ValueError("no *Vertices line")
    directed = any(is_arc for *_, is_arc in links)
    network = network if directed else nx.MultiGraph(network)
    for tail, head, weight, is_arc in links:
        network.add_edge(tail, head, **weight)
        if directed and not is_arc and tail != head:
            network.add_edge(head, tail, **weight)
    if len(set(labels.values())) == len(network):
        return nx.relabel_nodes(network, labels)
    nx.set_node_attributes(network, labels, "label")
    return network
