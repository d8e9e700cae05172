"""Signing in with OpenID Connect, and signing out. No address from a request is ever redirected to."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from authlib.integrations.starlette_client import OAuth, OAuthError
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from engineer_brain.connections.incoming import ApiError
from engineer_brain.core.text.wording import excerpt
from engineer_brain.hosted import sessions
from engineer_brain.hosted.settings import DISCOVERY_PATH, ServeSettings, read_settings

log = logging.getLogger("engineer-brain")


class SignIn:
    """The three routes. Authlib checks the state, the PKCE verifier, and the ID token's signature, issuer and nonce."""

    def __init__(self, settings: ServeSettings) -> None:
        self._settings = settings
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.client_id,
            client_secret=settings.client_secret,
            server_metadata_url=settings.provider + DISCOVERY_PATH,
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 15},
        )

    async def begin(self, request: Request) -> Response:
        """Send the browser to the provider."""
        with self._asking_provider():
            response: Response = await self._client.authorize_redirect(request, f"{self._settings.url}/signed-in")
        return response

    async def finish(self, request: Request) -> Response:
        """Start a session, if the provider vouches for a listed address."""
        with self._asking_provider():
            token = await self._client.authorize_access_token(request)
            claims = token["userinfo"]  # which Authlib adds only once it has checked an ID token
            if "email" not in claims or "email_verified" not in claims:  # some providers keep them out of that
                claims = await self._client.userinfo(token=token)
                if claims.get("sub") != token["userinfo"]["sub"]:
                    raise OAuthError(description="The provider's userinfo is about someone other than its ID token.")
        email = _listed_email(claims)
        log.info("%s signed in.", email)
        response = RedirectResponse(f"{self._settings.url}/", 303)
        sessions.start(response, self._settings, email)
        request.session.clear()
        return response

    async def sign_out(self, request: Request) -> Response:
        # Clearing "cookies" this way would also sign the owner out of every other site of their domain.
        response = HTMLResponse(headers={"clear-site-data": '"storage"'})
        sessions.end(request, response, self._settings)
        return response

    @contextmanager
    def _asking_provider(self) -> Iterator[None]:
        """Turn any failure into a refusal. Authlib lets out whatever a provider's odd answer causes."""
        if not self._settings.provider:
            raise sessions.no_sign_in_error()
        try:
            yield
        except OAuthError as error:
            log.warning("A sign-in failed: %s", excerpt(str(error), 200))
            fix = "Try again. If it fails again, the server's log has the reason."
            raise ApiError("forbidden", "The sign-in was not completed.", fix) from None
        except Exception as error:
            log.warning("The provider did not answer as OpenID Connect says: %s", excerpt(repr(error), 200))
            fix = "Try again later. The server's log has the reason."
            raise ApiError("unavailable", "The sign-in provider did not answer.", fix) from None


def _listed_email(claims: Mapping[str, Any]) -> str:
    """Return the address of whoever signed in, or raise unless it is verified and listed."""
    email = str(claims.get("email", ""))
    is_verified = claims.get("email_verified") is True or claims.get("email_verified") == "true"
    if not is_verified:
        reason = "the provider has not verified it"
    elif not email.isascii() or email.lower() not in read_settings().emails:  # lower() turns a Kelvin sign into k
        reason = "it is not in `emails`"
    else:
        return email.lower()
    log.warning("Refused the address '%s': %s.", excerpt(email, 100), reason)
    raise ApiError("forbidden", "This account may not sign in here.", "Use a verified address that the owner listed.")
