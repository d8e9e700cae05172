from engineer_brain.core.templates import Templates
from engineer_brain.insight.profile_summary import summarise
from engineer_brain.insight.ranking.annotations import Annotations
from tests.insight.histories import activity, commit, profile


def sentences(own, **options):
    summary = summarise(activity(own, **options), profile(own, **options), Annotations())
    return Templates().render("brain/summary.md.j2", it=summary).strip().split("\n\n")


def fixes(number, *paths, since=1):
    return [commit(f"fix: fault {n}", *paths, ago=since + n) for n in range(number)]


def test_three_sentences_leave_out_small_old_and_personal_work():
    own = [
        *fixes(12, "src/billing/tax.py", since=100),
        *fixes(2, "src/edge.go"),
        commit("feat: add partial refunds (#7)", "src/refunds.py", "docs/refunds.md", statuses="AA"),
        commit("feat: add invoices", "src/invoices.py", statuses="A", ago=500),
        commit("feat: add moods", "src/moods.rs", statuses="A", repo="diary"),
        commit("docs: add a badge", "README.md"),
    ]
    works, owns, built = sentences(own, personal=["diary"])
    assert works.startswith("Works on api (especially billing")
    assert works.endswith("; new to Go.")
    assert owns == "Owns api (its only author)."
    assert built == "In the last year, built partial refunds (#7)."


def test_old_work_is_told_in_the_past_and_a_small_share_is_not_owned():
    (works,) = sentences(fixes(12, "main.py", since=800), everyones=100)
    assert works == "Worked on api, with Python, until 2024-04-08."


def test_an_area_is_owned_only_against_other_peoples_share():
    own = fixes(12, "src/billing/tax.py") + fixes(12, "src/cart/items.py")
    shares = {"api/billing": 80, "api/cart": 30}
    assert sentences(own, everyones=500, area_shares=shares)[1:] == [
        "Owns billing in api (most of the recent commits there)."
    ]
