import re

import pytest


@pytest.mark.parametrize("damage", ["deleted", "emptied"])
def test_a_write_warns_in_words_when_no_version_was_saved(box, damage):
    box.run("remember", "Refunds go through the ledger")
    for file in box.brain.with_name("history.git").glob("objects/??/*"):
        file.chmod(0o600)
        file.unlink()
        if damage == "emptied":
            file.touch()

    result = box.json("remember", "Deploys freeze on Fridays")

    (warning,) = result["warnings"]
    assert "no version of it was saved" in warning["message"]
    assert "it is damaged" in warning["message"]
    assert "rename the folder" in warning["fix"]
    assert not re.search("[0-9a-f]{40}", warning["message"] + box.run("history", code=3).stderr)
    assert "Deploys freeze on Fridays" in box.run("notes", "list").stdout
