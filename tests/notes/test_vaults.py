"""Vaults as Obsidian, Logseq and Foam leave them."""

import pytest

from engineer_brain.core.text.personal_numbers import find_personal_numbers
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.summary import first_paragraph
from engineer_brain.operations.notes.lint import lint_notes

TEXT = "Enough words to be a note.\n"


def write(week, files):
    for path, text in files.items():
        week.write(path, text)
    return Notebook.read(week.run().workspace)


def findings(week):
    return [(each.path, each.line, each.rule) for each in lint_notes(week.run()).findings]


def test_where_a_link_leads(week):
    paths = ["Top.md", "b/Top.md", "a/Minutes.md", "b/Minutes.md", "b/c/Minutes.md", "a/to-do.md", "b/to do.md"]
    files = dict.fromkeys([*paths, "a/Q3 (draft).md", "ops/README.md", "ops/ship.md", "Pay___Refunds%3F.md"], TEXT)
    files["a/Budget.md"] = TEXT
    files["b/Costs.md"] = "---\naliases: [Budget, Spend]\n---\n"
    files["b/d/Plan.md"] = '[deploying]: ../../ops/ship "Deploying"\n[Budget]: gone.md\n'
    notebook = write(week, files)
    resolver = LinkResolver(notebook)
    expected = {
        "[[Minutes]]": "b/Minutes.md",
        "[[Top]]": "Top.md",
        "[[to-do]]": "a/to-do.md",
        "[[Budget]]": "a/Budget.md",
        "[[Spend]]": "b/Costs.md",
        "[[c/minutes#Votes|the votes]]": "b/c/Minutes.md",
        "[[../Top]]": "b/Top.md",
        "[[./Top]]": None,
        "[[/a/Minutes]]": "a/Minutes.md",
        "[[ops]]": "ops/README.md",
        "[[deploying]]": "ops/ship.md",
        "[[Pay/Refunds?]]": "Pay___Refunds%3F.md",
        "[how][deploying]": "ops/ship.md",
        '[x](Q3%20(draft).md "Title")': "a/Q3 (draft).md",
        "[x](a/Minutes.md)": "a/Minutes.md",
        "[x](../Minutes)": "b/Minutes.md",
        "[x](https://example.com/Top.md)": None,
    }
    (source,) = notebook.named("b/d/Plan.md")
    links = {written: resolver.read_written(written, source) for written in expected}
    found = {written: resolver.follow(link, source) if link else [] for written, link in links.items()}
    assert {written: notes[0].path if notes else None for written, notes in found.items()} == expected


def test_an_obsidian_vault(week, token):
    week.write(".obsidian/templates.json", '{"folder": "Meta/Templates/"}'.encode("utf-8-sig"))
    week.write(".obsidian/plugins/templater-obsidian/data.json", '{"a": 1, "templates_folder": "Scripts"}')
    week.write(".vscode/settings.json", '{\n// "foam.templates.folder": "Acme.md",\n"foam.templates.folder": "T"\n}')
    book = write(
        week,
        {
            "Meta/Templates/Meeting.md": "---\ncreated: {{date}}\n---\n[[{{title}}]]\n",
            "Scripts/Day.md": f"[[<% tp.date.now() %>]] {token}\n",
            "T/New.md": "[[$FOAM_TITLE]]\n",
            "Views/Books.base": "",
            "Old.org": "",
            "Acme.md": "## Who: and *why*?\nThey sell tools. ^sells\n",
            "Kickoff.md": '---\nclient: "[[Acme]]"\nstatus:\n  - "[[Draft]]"\ncreated: "[[2026-06-16]]"\n---\n'
            "![[Books.base#Unread]] [[Meeting]] [code](src/app.py)\n"
            "[[Acme#Who and why]] [[Acme#^sells]] [x](Acme.md#who-and-why)\n"
            "[[Acme#Prices]] [[#^gone]]\n"
            "![[lost.png]] ![](lost.pdf)\n"
            "<!-- [[Someday]] -->\n",
        },
    )
    assert [(note.path, note.status) for note in book.notes] == [("Acme.md", "active"), ("Kickoff.md", "draft")]
    assert findings(week) == [
        ("Scripts/Day.md", 1, "secret"),
        *[("Kickoff.md", 10, "broken_link")] * 2,
        ("Kickoff.md", 4, "unwritten_note"),
        ("Kickoff.md", 5, "unwritten_note"),
        *[("Kickoff.md", 9, "broken_anchor")] * 2,
    ]
    assert "notes/Old.org was skipped" in lint_notes(week.run()).warnings[0].message


def test_a_logseq_graph_within_the_notes(week):
    book = write(
        week,
        {
            "g/logseq/config.edn": '{;; :hidden ["pages"]\n :hidden ["/archive"]}',
            "g/logseq/bak/pages/Plan.md": TEXT,
            "g/archive/Old.md": TEXT,
            "g/journals/2026_03_02.md": TEXT,
            "g/pages/k8s.md": "title:: Kubernetes\nalias:: kube, [[Pods, nodes]]\n\n- It runs the shop\n",
            "g/assets/a b.png": "",
            "g/pages/Plan.md": "- [[Pods, nodes]] [x]([[Mar 2nd, 2026]]) [[No file yet]] ![](../assets/a b.png)\n",
            "Outside.md": "[[kube]] [[No file yet]]\n",
        },
    )
    linked = LinkResolver(book).linked_notes(book.named("Plan")[0])
    assert [note.title for note in linked] == ["Kubernetes", "2026_03_02"]
    assert first_paragraph(linked[0]) == "It runs the shop"
    assert len(book.notes) == 4
    assert findings(week) == [("Outside.md", 1, "broken_link")]


@pytest.mark.parametrize(
    ("line", "kind"),
    [  # made up, or the issuers' own samples
        ("Visa 4539 1488 0343 6467.", "card"),
        ("card=4539148803436467", "card"),
        ("3714-496353-98449", "card"),
        ("SSN 078051120", "US"),
        ("NI number: QQ 65 43 21 C", "UK"),
        ("SIN 046 454 286", "Canadian"),
        ("personnummer 811228-9874", "Swedish"),
        ("529.982.247-25", "Brazilian"),
        ("DNI 12345678Z", "Spanish"),
        ("2 55 08 14 168 025 38", "French"),
        ("身份证11010519491231002X", "Chinese"),
    ],
)
def test_a_personal_number(line, kind):
    [found] = find_personal_numbers(f"Trip\n{line}\n")
    assert kind in found.kind
    assert found.line == 2


def test_a_number_is_never_quoted_and_others_pass(week):
    harmless = "4539 1488 0343 6468, 4242 4242 4242 4242, x.io/4539148803436467, 0.4539148803436467, order 046454286"
    week.write("Trip.md", f"{harmless}\nPaid with [[4539 1488 0343 6467]]\n")
    assert findings(week) == [("Trip.md", 2, "personal_number")]
    assert "6467" not in str(lint_notes(week.run()))
