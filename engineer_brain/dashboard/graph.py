"""Chooses the notes that the link graph draws. The page lays them out, in graph.js."""

from dataclasses import dataclass

from engineer_brain.core.text.folding import fold
from engineer_brain.notes.graph import Graph, GraphNode

MOST_NODES = 500


@dataclass(frozen=True)
class Drawing:
    nodes: list[GraphNode]
    """The best linked first."""
    links: list[list[int]]
    """For each node, the indexes of those that it links to."""
    found: set[str]
    """The paths of all notes that match the search, drawn or not."""
    start: int
    next_start: int | None
    """Where the next `MOST_NODES` begin, if more notes wait."""


def draw(graph: Graph, query: str = "", start: int = 0) -> Drawing:
    """Return all notes or, of too many, `MOST_NODES` from `start`: the matches, their neighbours, the best linked."""
    words = fold(query).split()
    found = set()
    for node in graph.nodes:
        if words and all(word in fold(f"{node.title} {node.path}") for word in words):
            found.add(node.path)
    near: set[str] = set()
    for edge in graph.edges:
        if edge.source in found or edge.target in found:
            near.update((edge.source, edge.target))

    def rank(node: GraphNode) -> tuple[bool, int, str]:
        return node.path != graph.center, -node.links - node.backlinks, node.path

    waiting = sorted(graph.nodes, key=lambda node: (node.path not in found, node.path not in near, rank(node)))
    if start >= len(waiting):
        start = 0
    end = start + MOST_NODES
    nodes = sorted(waiting[start:end], key=rank)
    indexes = {node.path: index for index, node in enumerate(nodes)}
    links: list[list[int]] = [[] for _ in nodes]
    for edge in graph.edges:
        if edge.source in indexes and edge.target in indexes:
            links[indexes[edge.source]].append(indexes[edge.target])
    return Drawing(nodes, links, found, start, end if end < len(waiting) else None)
