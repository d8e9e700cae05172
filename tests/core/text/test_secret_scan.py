"""The values are random characters, joined to their prefixes at run time so that no scanner takes them for real."""

import pytest

from engineer_brain.core.errors import RefusedError
from engineer_brain.core.text.secret_scan import FoundSecret, find_secrets, refuse_secrets

NOISE = "q7Rm2ZkT9vLx4BnW8cHd3JpY6sFg1AeU5tKo"
HEX = "9f2c4e7a1b8d3f60c5e9a27d4b1f8c3e6a0d5b79"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"use ghp_{NOISE} for now", "a GitHub token"),
        (f"令牌是glpat-{NOISE[:20]}", "a GitLab token"),
        (f"team-brain join tbi_{HEX} Kim", "a team-brain key or invite"),
        (f"AKIA{NOISE[:16].upper()}", "an AWS access key"),
        (f"xoxb-2093817465-{NOISE[:24]}", "a Slack token"),
        (f"KEY=sk-ant-api03-{NOISE}", "an Anthropic key"),
        (f"`sk-proj-{NOISE}`", "an OpenAI key"),
        (f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", "a JSON web token"),
        (f"-----BEGIN OPENSSH {'PRIVATE'} KEY-----\n{NOISE * 2}", "a private key"),
        (f"postgres://app:{NOISE[:8]}@db.example.com/app", "a password in a URL"),
        (f"curl -H 'Authorization: Bearer {NOISE}'", "an authorization header"),
        (f'{{"client_secret": "{NOISE}"}}', "a key or token"),
        (f"aws_secret_access_key = {NOISE[:9]}/{NOISE[9:]}", "a key or token"),
        (f"export API_TOKEN={HEX}", "a key or token"),
        (f"| api key | {NOISE} |", "a key or token"),
        (f"The staging password is {NOISE[:10]}.", "a password"),
        (f"${{DB_PASSWORD:-{NOISE}}}", "a password"),
        ("**Password:** Winter2031!", "a password"),
    ],
)
def test_a_secret_is_named_with_its_line(text, kind):
    assert find_secrets(f"Deploying\n\n{text}\n") == [FoundSecret(kind, 3)]


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {HEX}; the image is sha256:{HEX}{HEX[:24]}",
        f"The commit that dropped the token: {HEX}",
        "Idempotency token = 550e8400-e29b-41d4-a716-446655441a7f",
        "password = <your password>, token: ${{ secrets.NPM_TOKEN }}, api_key=$API_KEY_2024_V2",
        'secret = os.environ["STRIPE_KEY_V2"]; token = settings.oauth2.accessToken; password = getPassword2()',
        "postgres://postgres:postgres@localhost:5432 or redis://user:password@host or https://a:${PW}@host",
        "postgresql://${DB_USER:-shop}:${DB_PASSWORD:-shop}@db and amqp://${USER-a}:${PASS:=guest1}@mq",
        "PASSWORD=${PASSWORD:-Shop2024} ${db.password:Local4Dev} ${DB_PASSWORD:?Set1It!}",
        "ssh://git@example.com:22/a and https://example.com:8443/@scope",
        "Password: Argon2id. The password is rotated quarterly. token: refresh-token-rotation-v2",
        "secret: prod-payments-db-credentials, credentials: /etc/app/k8s-2024/sa-key1.json",
        f"AKIAIOSFODNN7EXAMPLE ghp_{'x' * 36} task-{NOISE}",
        "A key file starts with -----BEGIN RSA PRIVATE KEY----- and must stay in the vault.",
    ],
)
def test_engineers_prose_is_no_secret(text):
    assert find_secrets(text) == []


def test_a_refusal_never_repeats_the_value_and_a_known_secret_passes():
    old = f"# Deploy\nghp_{NOISE}\n"
    refuse_secrets(f"More.\n{old}", "The note", known=old)
    with pytest.raises(RefusedError, match=r"The note holds .* a GitHub token \(line 3\)") as refusal:
        refuse_secrets(f"{old}ghp_{NOISE[::-1]}", "The note", known=old)
    assert NOISE[::-1][:8] not in str(refusal.value)
