"""A vault as its author sees it, judged by the HTML."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engineer_brain.core.workspace import Workspace
from engineer_brain.dashboard import graph, note_html, pictures
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.graph import Graph, GraphEdge, GraphNode
from engineer_brain.notes.note import parse_note

PLAN = "# Plan\n\nIntro\n\n## Roll out\n\nSlowly ^pace\n\n### Detail\n\nFine\n\n## Later\n\n- a\n- b\n\n^list\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


@pytest.fixture
def vault(box):
    workspace = Workspace(box.work)
    files = {"b/Plan.md": PLAN, "a/map.png": "near", "z/map.png": "far", "z/my logo.svg": SVG, "z/paper.pdf": ""}
    for path, text in files.items():
        (workspace.notes / path).parent.mkdir(parents=True, exist_ok=True)
        (workspace.notes / path).write_text(text)
    return workspace


def page_of(vault, text):
    (vault.notes / "a/Here.md").write_text(text)
    notebook = Notebook.read(vault)
    return note_html.NotePage(notebook, vault.notes, notebook.named("Here")[0])


def test_each_piece_of_syntax(vault):
    expected = {
        "[[Plan#Roll out]]": '<a href="#/notes?note=b%2FPlan.md&amp;at=rollout">Plan &gt; Roll out</a>',
        "[x](../b/Plan.md#roll-out)": '<a href="#/notes?note=b%2FPlan.md&amp;at=rollout">x</a>',
        "## A\n\n## A\n\n[x](#a-1)": '<h3 data-anchor="a1">A</h3>\n<p><a href="#/notes?note=a%2FHere.md&amp;at=a1">',
        "See https://example.com/a_b.": 'href="https://example.com/a_b"',
        "Run setup.py for sam@example.com": "<p>Run setup.py for sam@example.com</p>",
        "![[map.png|120]]": '<img src="data:image/png;base64,bmVhcg==" alt="map.png" width="120">',
        "![A map](../z/map.png)": '<img src="data:image/png;base64,ZmFy" alt="A map">',
        "![](my%20logo.svg)": '<img src="data:image/svg+xml;base64,',
        "![](https://example.com/a.png)": ">Picture on the web: https://example.com/a.png</a>",
        "![[paper.pdf]]": "paper.pdf (not shown: only notes and pictures are)",
        "![[Plan#Roll out]]": "<p>Fine</p>\n</div>",
        "![[Plan#^pace]]": '</small><p data-anchor="^pace">Slowly</p>\n</div>',
        "![[Plan#^list]]": '</small><ul data-anchor="^list">\n<li>a</li>\n<li>b</li>\n</ul>\n</div>',
        "![[map.png]]^pic": '<p data-anchor="^pic"><img',
        "> [!tip] *Mind*\n> this": 'data-callout="tip">\n<header><em>Mind</em></header>\n<p>this</p>',
        "> [!faq]-\n> Folded": '<details class="callout" data-callout="faq">\n<summary>Faq</summary>',
        "- [ ] a\n\t- [x] b": '<ul>\n<li><span class="box done" role="img" aria-label="Done"></span> b',
        "one\ntwo<br>three": "one<br />\ntwo<br />\nthree",
        "Yes[^a]\n\n[^a]: Because": '<li data-anchor="note-1"><p>Because',
        "#work/pay, #77 a#b `#c`": 'tag=work%2Fpay">#work/pay</a>, #77 a#b <code>#c</code>',
        "==a *b*== %%c%%<!-- d -->`%%e%%`": "<mark>a <em>b</em></mark> <code>%%e%%</code>",
        "| a |\n|--:|\n| [[Plan\\|it]] |": '<td class="align-right"><a href="#/notes?note=b%2FPlan.md">it</a>',
    }
    for text, html in expected.items():
        assert html in page_of(vault, text).body(), text

    properties = page_of(vault, '---\ntitle: A\nby: ["[[Plan]]", <b>]\nseen: true\nrank: 0\nnone:\n---\n').properties()
    by = ['<a href="#/notes?note=b%2FPlan.md">Plan</a>', "&lt;b&gt;"]
    assert properties == {"by": by, "seen": ["Yes"], "rank": ["0"]}


def test_pictures_and_embeds_are_bounded(vault, monkeypatch):
    (vault.root / "private.png").write_text("private")
    (vault.notes / "linked.png").symlink_to(vault.root / "private.png")
    (vault.notes / "large.png").write_bytes(bytes(pictures.LARGEST_PICTURE + 1))
    monkeypatch.setattr(pictures, "MOST_BYTES_A_PAGE", 7)
    html = page_of(vault, "![[linked.png]] ![](../../../private.png) ![[large.png]] ![[map.png]] ![[map.png]]").body()
    outside = "it is not in the notes folder"
    assert re.findall(r"not shown: ([^)]+)", html)[:3] == [outside, outside, "it is over 5 MB"]
    assert html.count("<img") == 1

    (vault.notes / "Loop.md").write_text("Round ![[Here]] ![[Loop]]")
    assert page_of(vault, "![[Loop]]").body().count("Round") == 1
    assert page_of(vault, "![[Loop]] " * 200).body().count("Round") == note_html.MOST_EMBEDS


PIECES = [*"[]()<>`*|\"'&!\\\n #^", "- ", "[[", "]]", "](", "<u>", "http://a", "x:", "> [!a]", "==", "%%", "Plan", "[^"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_of_a_note_becomes_markup(vault, text):
    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("u", "img")
            names = {name for name, _ in attributes if not name.startswith(("data-", "aria-"))}
            assert names <= {"class", "href", "target", "rel", "title", "role", "open"}
            assert dict(attributes).get("href", "#/").startswith(("http://", "#/"))

    notebook = Notebook([parse_note("Here.md", text), parse_note("Plan.md", PLAN)])
    Reader().feed(str(note_html.NotePage(notebook, vault.notes, notebook.notes[0]).body()))


def test_a_graph_too_large_to_draw_reaches_every_note():
    nodes = [GraphNode(f"{number}.md", f"Note {number}", "note", "active", 1, 1) for number in range(1200)]
    whole = Graph(None, nodes, [GraphEdge("999.md", "998.md", 1)], [], [], 0, [])
    pages = [graph.draw(whole, start=start) for start in (0, 500, 1000)]
    assert [page.next_start for page in pages] == [500, 1000, None]
    assert {node for page in pages for node in page.nodes} == set(nodes)
    found = graph.draw(whole, "NOTE 999")
    assert [node.path for node in found.nodes[-2:]] == ["998.md", "999.md"]
    assert found.links[-1] == [498]
