import pytest


@pytest.fixture
def api(box):
    repo = box.repo("api")
    repo.git("remote", "add", "origin", "git@github.com:sample/api.git")
    return repo
