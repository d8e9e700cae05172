"""Who gets a session, and what ends it."""

from urllib.parse import parse_qs, urlsplit

import httpx
import pytest

from engineer_brain.hosted.settings import read_settings, settings_file
from tests.hosted.conftest import URL, answer_of_provider, client_of, signed_in
from tests.stand_in import Reply, StandIn


def test_only_a_listed_verified_address_gets_in(configure, start):
    configure()
    app = start()
    for person in ("kim", "unverified", "silent", "mixed up"):
        other = client_of(app)
        assert other.get(answer_of_provider(other, person)).status_code == 403
        assert other.get("/").status_code == 401

    owner = client_of(app)
    form = owner.get("/sign-in?next=https://elsewhere.test", headers={"x-forwarded-host": "elsewhere.test"})
    asked = parse_qs(urlsplit(form.headers["location"]).query)
    assert asked["redirect_uri"] == [f"{URL}/signed-in"]
    assert asked["code_challenge_method"] == ["S256"]
    for proof in ("nonce", "code_challenge"):
        address = owner.get("/sign-in").headers["location"]
        altered = address.replace(parse_qs(urlsplit(address).query)[proof][0], "a" * 43)
        assert owner.get(httpx.post(altered, data={"sub": "sam"}).headers["location"]).status_code == 403

    back = answer_of_provider(owner, "sam")
    assert client_of(app).get(back).status_code == 403  # another browser began no sign-in
    welcome = owner.get(back + "&next=https://elsewhere.test")
    assert welcome.headers["location"] == f"{URL}/"
    cookie = welcome.headers.get_list("set-cookie")[0]
    assert cookie.startswith("__Host-")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(cookie.split("; "))
    assert "Sign out" in owner.get("/").text
    assert owner.get(back).status_code == 403


def test_a_session_outlasts_a_restart_but_not_signing_out_or_the_list(box, configure, start):
    configure(emails=["sam@example.com", "kim@example.com"])
    app = start()
    phone, laptop, kim = signed_in(app), signed_in(app), signed_in(app, "kim")
    copy = client_of(start())
    copy.cookies.update(phone.cookies)
    assert copy.get("/").status_code == 200
    assert phone.cookies["__Host-brain-session"] not in next(box.home.rglob("sessions.json")).read_text()

    assert phone.post("/sign-out").status_code == 200
    assert [each.get("/").status_code for each in (phone, copy, laptop, kim)] == [401, 401, 200, 200]

    settings_file().write_text("emails = [")
    damaged = laptop.get("/")
    assert damaged.status_code == 503
    assert str(box.home) not in damaged.text
    configure(emails=["sam@example.com"])
    assert [each.get("/").status_code for each in (laptop, kim)] == [200, 401]
    configure(emails=["sam@example.com", "kim@example.com"])
    assert kim.get("/").status_code == 401


def test_a_provider_that_is_down_is_said_to_be(configure, start):
    with StandIn(lambda request: Reply(status=502)) as broken:
        configure(provider=broken.url)
        answer = client_of(start()).get("/sign-in", headers={"accept": "text/html"})
    assert answer.status_code == 503
    assert "provider did not answer" in answer.text


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"url": "http://brain.test"}, "`url` is plain HTTP"),
        ({"url": "https://brain.test/brain"}, "only a scheme, a host and a port"),
        ({"client_secret": ""}, "ENGINEER_BRAIN_SERVE_CLIENT_SECRET"),
        ({"emails": []}, "No address is listed"),
        ({"emails": "*@example.com"}, "no wildcards"),
        ({"email": "sam@example.com"}, "Did you mean 'emails'?"),
        ({"client_id": 7}, "Put it in quotes"),
    ],
)
def test_a_wrong_setting_stops_the_start(box, configure, changes, said):
    configure(**changes)
    assert said in box.run("serve", "--port", 0, code=2).stderr


def test_the_environment_comes_before_a_file_as_windows_saves_it(configure, monkeypatch):
    configure(url="HTTPS://Brain.test:443/")
    settings_file().write_text(settings_file().read_text(), encoding="utf-16", newline="\r\n")
    monkeypatch.setenv("ENGINEER_BRAIN_SERVE_EMAILS", "A@example.com, b@example.com")
    assert (read_settings().url, read_settings().emails) == (URL, ("a@example.com", "b@example.com"))


def test_the_missing_extra_is_answered_with_its_command(box, monkeypatch):
    monkeypatch.setattr("engineer_brain.cli.commands.hosted.find_spec", lambda name: None)
    said = box.run("serve", code=2).stderr
    assert "install.py --with hosted" in said
    assert "team-brain serve" in said
