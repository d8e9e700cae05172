from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engineer_brain.core.text.escaping import Link, styled
from engineer_brain.core.text.wording import listing

PIECES = [*"`*_[]()<>!#&\\~-+.1 a\n", "``", "&amp;", "<b>", "http://x", "#7"]


@example("Done!#7")
@given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join))
def test_markdown_never_makes_markup_of_a_users_text(text):
    tokens = MarkdownIt("commonmark").parse(f"- {styled(text, 'markdown', [Link('#7', 'https://example.com/7')])}")
    assert sum(token.type.endswith("_open") for token in tokens) <= 3
    assert tokens[0].type == "bullet_list_open"
    for child in (child for token in tokens for child in token.children or ()):
        assert child.type in ("text", "code_inline", "link_close") or child.attrs == {"href": "https://example.com/7"}


def test_a_link_goes_on_the_last_whole_mention():
    links = [Link("#7", "https://example.com/7")]
    assert (
        styled("#7 and #7, not #77 or `#7`", "markdown", links) == "#7 and [#7](https://example.com/7), not #77 or `#7`"
    )
    assert styled("<!channel> (#7)", "slack", links) == "&lt;!channel&gt; (<https://example.com/7|#7>)"


def test_listing_never_hides_a_single_word():
    assert [listing("abcde"[:count]) for count in (1, 2, 4, 5)] == [
        "a",
        "a and b",
        "a, b, c and d",
        "a, b, c and 2 more",
    ]
