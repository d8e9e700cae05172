import pytest

from engineer_brain.core.errors import InputError
from engineer_brain.core.settings import load_settings


def load(box, text, encoding="utf-8"):
    (box.root / "config.toml").write_text(text, encoding=encoding)
    return load_settings(box.root / "config.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_as_people_save_it(box, encoding):
    settings = load(
        box, 'authors = ["Sám"]\r\nworkdays = ["Sun", "monday"]\r\n[thresholds]\r\nbranch_days = 3', encoding
    )
    assert (settings.authors, settings.workday_numbers, settings.thresholds.branch_days) == (("Sám",), {6, 0}, 3)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("personal_repo = []", "Did you mean 'personal_repos'"),
        ("[thresholds]\ndormant = 3", "thresholds.dormant_days"),
        ('exclude = "old"', "must be a list"),
        ("git_timeout = 0", "greater than or equal to 1"),
        ('workdays = ["someday"]', "someday"),
        ("workdays = []", "at least one day"),
        ("authors = [sam]", "line 1"),
    ],
)
def test_a_mistake_is_explained(box, text, said):
    with pytest.raises(InputError, match=said):
        load(box, text)
