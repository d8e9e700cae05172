import json

import pytest

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.library import FOLDERS, VARIABLES, read_library
from engineer_brain.operations.library import new_item
from engineer_brain.operations.run import begin
from tests.sandbox import files_under

VALUES = {name: name.upper() for name in VARIABLES}
SKILL = "---\ndescription: Ships\n---\nShip it.\n"


@pytest.fixture
def root(box):
    return box.work / ".engineer-brain/library"


@pytest.fixture
def read(box, root):
    def read(files):
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_library(Workspace(box.work))

    return read


def test_every_kind_in_markdown_and_toml(read):
    library = read(
        {
            "rules/web/b.md": "\n---\nseverity: Must\nreason: Why: so\nglobs: *.{ts,js}, x\ntargets: Claude\n---\nB\n",
            "rules/a.toml": "text = '''\nFor {{\xa0target_name }}.'''",
            "skills/ship/SKILL.md": SKILL,
            "skills/ship/bin/go": b"\0{{ x }}\r\n",
            "skills/ship/.DS_Store": "",
            "commands/fix.md": "# Fix a bug\n{{arguments}}",
            "agents/critic.md": SKILL,
            "mcp/db.toml": 'command = "db"\nargs = ["-p", 80]\n[env]\nA = "b"',
            "mcp/web.md": "---\nurl: https://example.com/mcp\n---",
            "rule/lost.md": "x",
            "rules/notes.txt": "x",
        }
    )
    a, b, ship, fix, critic, db, web = library.items
    assert (a.severity, a.targets, a.render(VALUES)) == ("should", (), "For TARGET_NAME.\n")
    assert (b.severity, b.reason, b.globs, b.targets) == ("must", "Why: so", ("*.{ts,js}", "x"), ("claude",))
    assert (ship.name, ship.files) == ("ship", {"bin/go": b"\0{{ x }}\r\n"})
    assert (fix.description, critic.kind) == ("Fix a bug", "agent")
    assert db.server == {"command": "db", "args": ["-p", "80"], "env": {"A": "b"}}
    assert web.server == {"url": "https://example.com/mcp"}
    assert [notice.fix[:16] for notice in library.warnings] == ["Did you mean 'ru", "End its name in "]


def test_includes_nest_and_values_are_not_expanded_again(read):
    files = {
        "rules/a.md": '- Steps:\n\n  {{ include "deep/one.md" }}\n- Last\n',
        "includes/deep/one.md": "---\nany: thing\n---\n\nOne\n{% include 'two.md' %}\n",
        "includes/deep/two.md": "Two for {{ target }}\n",
    }
    assert read(files).items[0].render({"target": "{{ x }}"}) == "- Steps:\n\n  One\n  Two for {{ x }}\n- Last\n"


@pytest.mark.parametrize(
    "text",
    [
        "Use ${{ secrets.KEY }} and ${{ workspace }}.",
        "Write {{ user.name }}, {{ a | b }}, {{{ raw }}}, {% if x %} or {# y #}.",
        'In Vue write `{{ message }}`, in Helm ``{{ include "x" }}``.',
        '```jinja\n{{ target }} {{ item }} \\{{ item }} {% include "x.html" %}\n```',
        "- item\n\n  ~~~\n  {{ command }}\n  ~~~",
        "Example:\n\n    {{ message }}",
        "```sh\ndocker ps --format '{{ json }}'\n```",
    ],
)
def test_the_users_own_braces_survive(read, text):
    assert read({"rules/a.md": text}).items[0].render(VALUES) == text + "\n"


def test_variables_work_in_commands_and_can_be_escaped(read):
    item = read({"rules/a.md": "`{{ command }}` \\{{ mine }}\n```bash\ncd {{ workspace }}\n```"}).items[0]
    assert item.render(VALUES) == "`COMMAND` {{ mine }}\n```bash\ncd WORKSPACE\n```\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_files_as_people_save_them(read, encoding):
    files = {
        "rules/a.md": '---\nreason: café\n---\n“A”\n{{ include "x.md" }}\n',
        "rules/b.toml": 'reason = "café"\ntext = """\n“A”\né\n"""\n',
        "includes/x.md": "é\n",
    }
    library = read({name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()})
    assert [(item.reason, item.render({})) for item in library.items] == [("café", "“A”\né\n")] * 2


def chain(depth, times=1):
    files = {f"includes/{n}.md": f'{{{{ include "{n + 1}.md" }}}}\n' * times for n in range(1, depth)}
    return {"rules/a.md": '{{ include "1.md" }}', **files, f"includes/{depth}.md": "end"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"rules/a.md": "---\n---\n```\n```\n{{ targt }}"}, r"a.md, line 5: .*Did you mean 'target'"),
        ({"rules/a.toml": "\ntext = '''\nx\n{{ nope }}'''"}, r"a.toml, line 4: there is no variable"),
        ({**chain(1), "includes/1.md": "\n\n{{ nope }}"}, r"1.md, line 3: there is no variable"),
        ({**chain(2), "includes/2.md": "\n{{ include 1.md }}"}, r"2.md, line 2: .*cycle: rules/a.md → includes/1.md"),
        ({**chain(1), "rules/a.md": '{{ include "1.mx" }}'}, r"a.md, line 1: .*not exist. Did you mean '1.md'"),
        ({"rules/a.md": '{{ include "../../x.md" }}', "../x.md": "x"}, r"a.md, line 1: .*outside the library"),
        (chain(11), r"10.md, line 1: includes nest more than 10 deep"),
        (chain(5, times=9), r"line \d: .*passes the limit"),
        ({**chain(2, times=3), "includes/2.md": "x" * 400_000}, r"1.md, line 3: .*passes the limit"),
        ({"rules/My Rule.md": "x"}, r"Rule.md, line 1: .*such as 'my-rule'"),
        ({"rules/a.md": "---\nname: ../up\n---\nx"}, r"a.md, line 2: '../up' is not a valid name"),
        ({"skills/engineer-brain.md": SKILL}, r"line 1: .*reserved"),
        ({"rules/a.md": "---\n\nseverty: must\n---\nx"}, r"a.md, line 3: .*Did you mean 'severity'"),
        ({"rules/a.toml": 'text = "x"\nseverity = "high"'}, r"a.toml, line 2: .*must, should, may"),
        ({"rules/a.md": "---\ntargets: [curser]\n---\nx"}, r"line 2: .*Did you mean 'cursor'"),
        ({"rules/a.md": "x", "rules/a.toml": 'text = "x"'}, r"a.toml, line 1: .*taken by the rule in .*a.md"),
        ({"skills/a.md": SKILL, "commands/a.md": "x"}, r"a.md, line 1: .*taken by the skill"),
        ({"agents/a.md": "x"}, r"line 1: this agent has no description"),
        ({"rules/a.md": "---\n---\n"}, r"line 3: .*no text"),
        ({"mcp/a.toml": "\ncommand = x"}, r"a.toml, line 2: this is not valid TOML"),
        ({"mcp/a.toml": 'url = "https://example.com"\ncommand = "x"'}, r"line 2: .*takes no 'command'"),
        ({"mcp/a.toml": 'command = "x"\nargs = "-v"'}, r"line 2: 'args' must be a list"),
    ],
)
def test_mistakes_name_file_and_line(read, files, said):
    with pytest.raises(InputError, match=said):
        read(files)


def test_ten_levels_of_includes_are_allowed(read):
    assert read(chain(10)).items[0].render({}) == "end\n"


@pytest.mark.parametrize("link", ["includes/1.md", "rules/b.md", "skills/ship/data"])
def test_no_link_brings_in_a_file_from_outside(box, root, read, link):
    read({**chain(1), "skills/ship/SKILL.md": SKILL})
    (root / link).unlink(missing_ok=True)
    (root / link).symlink_to(box.home / ".gitconfig")
    with pytest.raises(InputError, match="outside the library"):
        read({})


def test_the_whole_library_may_be_a_link(box, root, read):
    root.parent.mkdir()
    root.symlink_to(box.home)
    assert read(chain(2)).items[0].render({}) == "end\n"


@pytest.mark.parametrize("kind", FOLDERS)
def test_a_scaffold_reads_as_it_is_and_is_never_overwritten(box, root, read, kind):
    new_item(begin(), kind, "mine", dry_run=True)
    assert not root.parent.exists()
    new_item(begin(), kind, "mine")
    (item,) = read({}).items
    assert (item.kind, item.name, "{{" in item.render(VALUES)) == (kind, "mine", False)
    item.source.write_text("---\nhalf edited")
    before = files_under(root)
    with pytest.raises(RefusedError, match="already has the name"):
        new_item(begin(), kind, "mine")
    assert files_under(root) == before


def test_the_commands(box):
    assert "holds no items" in box.run("library", "list").stdout
    box.run("library", "new", "rule", "tests")
    assert "'up'" in box.run("library", "new", "rule", "../up", code=2).stderr
    assert "tests  Test each change in behaviour (should)" in box.run("library", "list").stdout
    assert json.loads(box.run("library", "list", "--json").stdout)["items"][0]["name"] == "tests"
