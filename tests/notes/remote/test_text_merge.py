import pytest

from engineer_brain.notes.remote.text_merge import conflict_lines, merge_markdown, merge_toml

PLAN = "- [ ] 2026-06-01 09:00 plan: Write the RFC\n"
ONE = "- 2026-06-02 10:00 done: One\n"
TWO = "- 2026-06-02 11:00 done: Two\n"


@pytest.mark.parametrize(
    ("base", "local", "remote", "merged"),
    [
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a", "a\nlocal", "a\nremote\n", "a\nremote\nlocal\n"),
        ("a\nb\nc\n", "", "a\nB\nc\n", "B\n"),
        ("a\n", "a\n\n## Log\nx\n", "a\n\n## Log\ny\n", "a\n\n## Log\ny\nx\n"),
        ("", "```\nx\n```\n", "```\ny\n```\n", "```\ny\n```\n```\nx\n```\n"),
        (PLAN, ONE, TWO, TWO + ONE),
        (None, "# June\n" + ONE, "# June\n" + TWO, "# June\n" + TWO + ONE),
        ("a\n", "---\nkind: win\n---\na\n", "---\nid: x\n---\na\n", "---\nid: x\nkind: win\n---\na\n"),
    ],
)
def test_edits_that_do_not_contradict_are_no_conflict(base, local, remote, merged):
    assert merge_markdown(base, local, remote) == merged


@pytest.mark.parametrize(
    ("base", "local", "remote"),
    [
        ("14\n", "15\n", "16\n"),
        (None, "15\n", "16\n"),
        (PLAN, PLAN.replace("RFC", "memo"), PLAN.replace("[ ]", "[x]")),
        ("---\nid: a\n---\n", "---\nid: b\n---\n", "---\nid: c\n---\n"),
    ],
)
def test_a_conflict_keeps_both_texts_once_though_the_merge_is_repeated(base, local, remote):
    merged = merge_markdown(base, local, remote)
    assert len(conflict_lines(merged)) == 1
    for line in (local + remote).splitlines():
        assert line in merged
    assert merge_markdown(base, merged, remote) == merged


def test_text_that_would_not_parse_is_not_merged():
    base = "---\ntags:\n---\n"
    assert merge_markdown(base, "---\ntags:\n  - a\n---\n", "---\ntags:\n  b: c\n---\n") is None
    assert merge_toml("", "a = 1\n", "[a]\nb = 2\n") is None
