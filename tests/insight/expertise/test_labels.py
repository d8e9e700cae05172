from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.records.activity import OthersSample
from engineer_brain.core.settings.schema import Settings
from engineer_brain.insight.expertise.labels import label_commits
from engineer_brain.insight.expertise.milestones import milestones_in
from engineer_brain.insight.expertise.ownership import owned_share, short_name
from tests.insight.histories import activity, commit, commits, no_store, profile
from tests.sandbox import NOW


def counts(own, kind="area"):
    return {entry.name: entry.commits for entry in profile(own).expertise if entry.kind == kind}


def test_an_area_is_as_deep_as_the_work():
    root = "clients/src/main/java/org/apache/api/clients"
    own = commits(6, "Step", f"{root}/basket/rules/internals/A.java") + commits(2, "Step", f"{root}/basket/ui/B.java")
    assert counts(own) == {"api/clients/basket/rules": 6, "api/clients/basket": 2}


def test_the_main_package_is_an_area():
    assert counts(commits(2, "Step", "src/api/main.py")) == {"api/api": 2}


def test_a_file_a_scope_and_a_word_are_one_area_in_the_authors_spelling():
    own = commits(3, "smtp2: step", "lib/smtp2.c", "lib/smtp2.h") + commits(5, "s2: step", "lib/smtp2.c")
    own += commits(2, "Pipeline over SMTP/2", "lib/main.c")
    assert counts(own) == {"api/SMTP/2": 10}


def test_a_word_is_an_area_only_if_others_use_it_less():
    def areas(others_subject):
        own = [commit(f"Speed up refunds {n}", f"src/refund_{name}.py") for n, name in enumerate("abcde")]
        own += commits(5, "Step", "src/main.py")
        others = commits(20, others_subject, "src/main.py")
        label_commits("api", own, [], OthersSample(others, 20, 1), no_store)
        return own[0].areas

    assert areas("Round totals") == ("api/refunds",)
    assert areas("Round refunds") == ()


def test_a_touch_in_passing_and_a_licence_update_prove_nothing():
    java = [f"src/tax/Part{n}.java" for n in range(7)]
    own = commits(3, "Step", *java, "tools/run.py")
    own += commits(3, "Adjust a test", "tests/test_tax.py", statuses="M")
    own += commits(4, "Step", *java)
    own.append(commit("Update the copyright year", *(f"web/page{n}.ts" for n in range(10))))
    assert counts(own, "skill") == {"Java": 7, "Automated testing": 3}
    assert counts(own) == {"api/tax": 7}


def test_an_area_is_owned_against_other_peoples_commits():
    own = commits(12, "Step", "src/tax/a.py") + commits(12, "Step", "src/web/a.py")
    found = activity(own)
    others = commits(4, "Step", "src/tax/a.py") + commits(20, "Step", "src/web/a.py")
    found.area_shares = label_commits("api", own, [], OthersSample(others, 24, 1), no_store)
    areas = [entry for entry in profile(own).expertise if entry.kind == "area"]
    assert {short_name(entry): owned_share(entry, found) for entry in areas} == {"tax": 75, "web": None}


def test_growth_names_a_few_large_areas():
    own = [commit("Start", "src/old/a.py", ago=300)]
    for size, name in enumerate(["tax", "web", "mail", "stock", "search"], 3):
        own += commits(size, "Step", f"src/{name}/a.py")
    found = milestones_in(activity(own), Window.of_days(90, parse_moment(NOW)), Settings())
    assert [each.topic.name for each in found if each.topic.kind == "area"] == ["api/search", "api/stock", "api/mail"]
