import hashlib

import pytest

from engineer_brain.core.text.masking import MASK, mask_each, mask_secrets

RANDOM = hashlib.sha256(b"masking").hexdigest()[:30] + "AbCdEf"
TOKEN = "ghp" + "_" + RANDOM
KEY_LINE = "MIIEvQ" + RANDOM + "BgkqhkiG9w0BAQEFAASC"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("feat: call the API with {} for now", TOKEN),
        ("fix/try-{}", TOKEN),
        ("Zoë's\n({})\nline", "glpat" + "-aB3-x9_Qr7-Lm2_Zk8-w"),
        ("post to https://{}", "hooks.slack" + ".com/services/T024BE7LD/B024BE7LH/" + RANDOM),
        ("use postgres://app:{}@db.internal/app", "s3Cr-9xQ"),
        ("set DB_PASSWORD = '{}'", "Tr0ub4dor&3"),
        ("The API key is {}.", RANDOM),
        ("curl -H 'Authorization: Bearer {}'", RANDOM),
        ("token={} and more", RANDOM * 9),
        ("add\n{}\nto CI", f"-----BEGIN PRIVATE {'KEY'}-----\n{KEY_LINE}\nab==\n-----END PRIVATE KEY-----"),
        ("cut short\n{}\n\nSee above", f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{KEY_LINE}\n{KEY_LINE[::-1]}"),
    ],
    ids=range(11),
)
def test_a_secret_is_masked_and_the_rest_is_kept(text, secret):
    masked = text.format(MASK)
    assert mask_secrets(text.format(secret)) == masked
    assert mask_secrets(masked) == masked
    plain = [b"fix: round the total"] * 150
    assert mask_each([*plain, text.format(secret).encode(), *plain]) == [*plain, masked.encode(), *plain]


def test_hashes_ids_and_prose_about_secrets_stay():
    text = (
        f"This reverts commit {hashlib.sha1(b'x').hexdigest()}.\n"
        "Job 3f2b8c1e-9a4d-4e6f-b7a1-5c0d2e8f9b3a lost its token: expiration was wrong\n"
        "The password is percent-encoded, as in ftp://user:password;options@host/\n"
        "CURLOPT_PROXY_SSL_VERIFYPEER: api_key=os.environ['API_KEY']\n"
    )
    assert mask_secrets(text) == text
