"""The credentials that our servers give out: keys, invites, tokens and sessions."""

import hashlib
import secrets


def new_credential(prefix: str = "") -> str:
    return prefix + secrets.token_hex(20)


def sha256_hex(text: str) -> str:
    """Return the hash of a text. A credential has 160 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
