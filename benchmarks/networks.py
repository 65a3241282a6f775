"""Networks beside ipysigma, fa2 and networkx. Run it with `python -m benchmarks.networks`."""

import argparse
import inspect
import multiprocessing
import resource
import time
from statistics import median

import networkx as nx
import numpy as np
from scipy.spatial import KDTree

import nl2viz_widget as nv
from benchmarks.pixels import COUNT_BYTES, GREEN, MAGENTA, time_cell, time_chat
from tests.browser.lab import Lab

SIZES = {"5k/25k": (5000, 25_000), "50k/200k": (50_000, 200_000)}
GROUPS = 25
OURS = "nv.network(G, 'make the nodes {colour}', pos=pos, fresh=True)"
SIGMA = "Sigma(G, layout=layout, default_node_color='{colour}', height=560)"


def planted(nodes, edges):
    """Groups of equal size, with nine edges in ten inside one, and positions that show them."""
    random, size = np.random.default_rng(0), nodes // GROUPS
    tails = random.integers(nodes, size=2 * edges)
    inside = tails // size * size + random.integers(size, size=len(tails))
    heads = np.where(random.random(len(tails)) < 0.9, inside, random.permutation(tails))
    ends = zip(np.minimum(tails, heads).tolist(), np.maximum(tails, heads).tolist(), strict=True)
    graph = nx.empty_graph(nodes)
    graph.add_edges_from([(a, b) for a, b in dict.fromkeys(ends) if a != b][:edges])
    centres = np.column_stack(np.divmod(np.arange(nodes) // size, 5))
    return graph, dict(enumerate((centres + random.normal(0, 0.15, (nodes, 2))).tolist()))


def purity(points):
    """The share of each node's ten nearest that are in its own group."""
    groups = KDTree(points).query(points, 11)[1] // (len(points) // GROUPS)
    return f"purity {(groups[:, 1:] == groups[:, :1]).mean():.3f}"


def our_layout(graph, _):
    points = nv.network(graph).view.positions
    return lambda: purity(points)


def peer_layout(graph, _):
    from fa2 import ForceAtlas2

    points = ForceAtlas2(verbose=False).forceatlas2_networkx_layout(graph, iterations=100)
    return lambda: purity(np.array([points[node] for node in graph]))


def our_communities(graph, pos):
    found = nv.network(graph, "find communities", pos=pos).nodes.groupby("community").groups
    return lambda: f"modularity {nx.community.modularity(graph, map(set, found.values())):.3f}"


def peer_communities(graph, _):
    found = nx.community.louvain_communities(graph, seed=0)
    return lambda: f"modularity {nx.community.modularity(graph, found):.3f}"


def centrality(name):
    def ours(graph, pos):
        nv.network(graph, pos=pos).call("calculate_centrality", type=name)
        return lambda: "exact"

    def peer(graph, _):
        getattr(nx, f"{name}_centrality")(graph)
        return lambda: "exact"

    return ours, peer


RACES = [
    ("default layout", "5k/25k", "fa2", our_layout, peer_layout),
    ("default layout", "50k/200k", "fa2", our_layout, peer_layout),
    ("betweenness", "5k/25k", "networkx", *centrality("betweenness")),
    ("closeness", "5k/25k", "networkx", *centrality("closeness")),
    ("communities", "50k/200k", "networkx", our_communities, peer_communities),
]


def timed(work, size, patience):
    """Seconds and quality, in a process of its own. With no quality, patience ran out."""

    def run(pipe):
        work(*planted(500, 2500))  # imports are not timed
        graph, pos = planted(*SIZES[size])
        pipe.send("begun")
        started = time.perf_counter()
        judge = work(graph, pos)
        pipe.send(time.perf_counter() - started)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        pipe.send(f"{judge()}, {megabytes} MB")

    here, there = multiprocessing.Pipe()
    process = multiprocessing.get_context("fork").Process(target=run, args=[there])
    process.start()
    there.close()
    here.recv()
    result = (here.recv(), here.recv()) if here.poll(patience) else (patience, "")
    process.kill()
    process.join()
    return result


def painted(lab, size, ours):
    """One side's first paint and restyle, after it has drawn a small network."""
    code = OURS if ours else SIGMA
    imports = "import nl2viz_widget as nv" if ours else "from ipysigma import Sigma"
    making = "G, pos = planted{}; layout = {{n: dict(x=x, y=y) for n, (x, y) in pos.items()}}"
    with lab.notebook(init_script=COUNT_BYTES, height=1000) as notebook:
        notebook.python(f"{imports}\nimport networkx as nx, numpy as np\n{GROUPS = }")
        notebook.python(inspect.getsource(planted) + making.format((500, 2500)))
        time_cell(notebook, code.format(colour=GREEN), GREEN)
        notebook.command("notebook:clear-all-cell-outputs")
        notebook.python(making.format(SIZES[size]))
        first = time_cell(notebook, code.format(colour=MAGENTA))
        if ours:
            return first, time_chat(notebook, f"make the nodes {GREEN}")
        return first, time_cell(notebook, code.format(colour=GREEN), GREEN)


def row(work, size, peer, ours, theirs, remark, finished=True):
    over = "" if finished else "> "
    times = f"{ours:.2f} | {over}{theirs:.2f} | {over}{theirs / ours:.1f}x"
    print(f"| {work} | {size} | {peer} | {times} | {remark} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only these: paint, layout, closeness, 5k/...")
    parser.add_argument("--rounds", type=int, default=1, help="of the races in the browser")
    parser.add_argument("--lead", type=float, default=20, help="stop a peer at this ratio")
    args = parser.parse_args()
    nv.configure(store=":memory:")

    def wanted(name):
        return all(word in name for word in args.words)

    print(
        "| work | nodes/edges | peer | ours, s | peer, s | ratio | remarks |\n" + "|---" * 7 + "|"
    )
    for work, size, peer, our_work, peer_work in RACES:
        if wanted(f"{work} {size}"):
            ours, quality = timed(our_work, size, 120)
            theirs, peer_quality = timed(peer_work, size, args.lead * ours)
            remark = f"ours: {quality}; peer: {peer_quality or 'stopped'}"
            row(work, size, peer, ours, theirs, remark, bool(peer_quality))
    for size in (size for size in SIZES if wanted(f"paint {size}")):
        with Lab() as lab:
            rounds = [
                [painted(lab, size, ours) for ours in (True, False)] for _ in range(args.rounds)
            ]
        for step, work in enumerate(["first paint", "restyle"]):
            ours, theirs = (median(sides[n][step].seconds for sides in rounds) for n in (0, 1))
            row(
                work,
                size,
                "ipysigma",
                ours,
                theirs,
                f"{rounds[0][0][step].bytes / 1000:,.0f} kB sent",
            )


if __name__ == "__main__":
    main()
