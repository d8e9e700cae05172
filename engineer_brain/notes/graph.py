"""The notes as a graph of their links."""

from collections import Counter
from dataclasses import dataclass

from engineer_brain.core.errors import Notice
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.note import Note, NoteStatus

MOST_HUBS = 10


@dataclass(frozen=True)
class GraphNode:
    path: str
    """The path from the notes folder. Edges, hubs and orphans name a note by it."""
    title: str
    kind: str
    status: NoteStatus
    links: int
    backlinks: int


@dataclass(frozen=True)
class GraphEdge:
    source: str
    target: str
    count: int


@dataclass(frozen=True)
class Graph:
    center: str | None
    nodes: list[GraphNode]
    edges: list[GraphEdge]
    hubs: list[str]
    """The notes with two or more backlinks, the most first."""
    orphans: list[str]
    """The notes with no link in or out."""
    broken_links: int
    warnings: list[Notice]


def build_graph(notebook: Notebook, center: Note | None) -> Graph:
    """Return the graph of the notes that are not retired or, with a `center`, of that note and its neighbours."""
    notes = {note.path: note for note in notebook.notes if note.status != "retired" or note is center}
    link_counts, broken = _count_links(notes, LinkResolver(notebook))
    outgoing = Counter(source for source, _ in link_counts)
    incoming = Counter(target for _, target in link_counts)

    pairs = sorted(link_counts)
    paths = list(notes)
    center_path = None
    broken_links = broken.total()
    if center:
        pairs = [pair for pair in pairs if center.path in pair]
        paths = sorted({center.path}.union(*pairs))
        center_path = replace_surrogates(center.path)
        broken_links = broken[center.path]

    nodes = [_node(notes[path], outgoing[path], incoming[path]) for path in paths]
    edges = []
    for source, target in pairs:
        edges.append(GraphEdge(replace_surrogates(source), replace_surrogates(target), link_counts[source, target]))
    orphans = [node.path for node in nodes if not node.links and not node.backlinks]
    return Graph(center_path, nodes, edges, _hubs(nodes), orphans, broken_links, notebook.warnings)


def _count_links(notes: dict[str, Note], resolver: LinkResolver) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """Return the number of links for each pair of paths, and of broken links for each path.

    A note's successor counts as a link.
    """
    link_counts: Counter[tuple[str, str]] = Counter()
    broken: Counter[str] = Counter()
    for note in notes.values():
        resolved = [targets for _, targets in resolver.links(note)]
        if note.successor:
            resolved.append(resolver.resolve(note.successor, note.path))
        for targets in resolved:
            if not targets:
                broken[note.path] += 1
            elif targets[0] is not note and targets[0].path in notes:
                link_counts[note.path, targets[0].path] += 1
    return link_counts, broken


def _node(note: Note, links: int, backlinks: int) -> GraphNode:
    path = replace_surrogates(note.path)
    title = path if find_secrets(note.title) else note.title
    return GraphNode(path, title, note.kind, note.status, links, backlinks)


def _hubs(nodes: list[GraphNode]) -> list[str]:
    by_backlinks = sorted(nodes, key=lambda node: -node.backlinks)
    return [node.path for node in by_backlinks[:MOST_HUBS] if node.backlinks > 1]
