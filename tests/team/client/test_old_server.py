"""A server of 0.1.0 has no route that mends a restore. The relay hides them here."""

import pytest

from tests.team.people import warned
from tests.team.test_restore import copy_database

NO_ROUTE = (404, {}, b'{"code": "not_found", "message": "The server has no such route.", "fix": "See the API."}')


@pytest.fixture
def server(database, start_server):
    return start_server(database)


def test_a_member_erases_and_sends_again_only_what_is_their_own(box, database, ada, ben, relay):
    relay.before = lambda path: path.endswith(("/resend", "/erasures")) and NO_ROUTE
    ben("remember", "PAY-7", "Private.")
    copy_database(database, box.root / "copy")
    ada("remember", "PAY-7", "Ada's.")
    ben("remember", "PAY-7", "Ben's.", "--source-ref", "a.py")
    ben("forget", 1, "--erase")
    copy_database(database, box.root / "copy", back=True)
    ada("remember", "PAY-7", "Newer.", "--source-ref", "a.py")

    assert "Ask Ada to send it" in warned(ben.json("lost", "--resend"))
    assert ben.texts("PAY-7") == ["Ben's.", "Newer."]
    ben("lost", "--drop", 9, code=2)
    assert "Dropped #2" in ben("lost", "--drop", 2).out
    assert ben.json("sync")["warnings"] == []
