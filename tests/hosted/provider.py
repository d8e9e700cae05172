"""An OpenID provider on loopback: Authlib's authorization server, requiring a client secret, PKCE and a nonce."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import flask
from authlib.integrations.flask_oauth2 import AuthorizationServer
from authlib.oauth2.rfc6749 import AuthorizationCodeGrant, ClientMixin
from authlib.oauth2.rfc7636 import CodeChallenge
from authlib.oidc.core import OpenIDCode, UserInfo
from joserfc.jwk import KeySet
from werkzeug.serving import make_server

SECRET = "sample"
PEOPLE = {
    "sam": {"email": "Sam@example.com", "email_verified": True},
    "kim": {"email": "kim@example.com", "email_verified": True},
    "unverified": {"email": "sam@example.com", "email_verified": False},
    "silent": {"email": "sam@example.com"},
    "mixed up": {},
}
ONLY_AT_USERINFO = "kim"  # whose ID token has no address, as some providers' have not


class _Client(ClientMixin):
    def get_client_id(self):
        return "brain"

    def get_allowed_scope(self, scope):
        return scope

    def check_client_secret(self, client_secret):
        return client_secret == SECRET

    def check_endpoint_auth_method(self, method, endpoint):
        return method == "client_secret_basic"

    def check_redirect_uri(self, redirect_uri):
        return redirect_uri.endswith("/signed-in")

    def check_response_type(self, response_type):
        return response_type == "code"

    def check_grant_type(self, grant_type):
        return grant_type == "authorization_code"


class _Grant(AuthorizationCodeGrant):
    def save_authorization_code(self, code, request):
        asked = dict(request.payload.data)
        self.server.codes[code] = SimpleNamespace(
            person=request.user,
            code_challenge=asked["code_challenge"],
            code_challenge_method=asked["code_challenge_method"],
            get_redirect_uri=lambda: asked["redirect_uri"],
            get_scope=lambda: asked["scope"],
            get_nonce=lambda: asked["nonce"],
            **dict.fromkeys(("get_auth_time", "get_acr", "get_amr"), lambda: None),
        )

    def query_authorization_code(self, code, client):
        return self.server.codes.pop(code, None)

    def delete_authorization_code(self, authorization_code):
        """Looking it up has done so."""

    def authenticate_user(self, authorization_code):
        return authorization_code.person


class _IdTokens(OpenIDCode):
    def exists_nonce(self, nonce, request):
        return False

    def get_client_claims(self, client):
        return {"iss": flask.request.host_url.rstrip("/"), "aud": client.get_client_id()}

    def generate_user_info(self, user, scope, claims):
        return UserInfo(sub=user, **({} if user == ONLY_AT_USERINFO else PEOPLE[user]))


def _application():
    app, keys, holders = flask.Flask(__name__), KeySet.generate_key_set("RSA", 2048, count=1), {}

    def save_token(token, request):
        holders[token["access_token"]] = request.user

    server = AuthorizationServer(app, lambda client_id: _Client(), save_token, lambda: keys)
    server.codes = {}
    server.register_grant(_Grant, [_IdTokens(require_nonce=True), CodeChallenge()])

    @app.get("/.well-known/openid-configuration")
    def discovery():
        issuer = flask.request.host_url.rstrip("/")
        endpoints = {f"{name}_endpoint": f"{issuer}/{name}" for name in ("authorization", "token", "userinfo")}
        return {"issuer": issuer, "jwks_uri": f"{issuer}/keys", **endpoints}

    @app.route("/authorization", methods=["GET", "POST"])
    def authorization():
        if person := flask.request.form.get("sub"):
            grant = server.get_authorization_grant(server.create_oauth2_request(None))
            return server.create_authorization_response(grant_user=person, grant=grant)
        return "<form method=post>" + "".join(f"<button name=sub value={name}>{name}</button>" for name in PEOPLE)

    @app.get("/userinfo")
    def userinfo():
        person = holders[flask.request.authorization.token]
        if person == "mixed up":
            person = "sam"
        return {"sub": person, **PEOPLE[person]}

    app.add_url_rule("/token", "token", server.create_token_response, methods=["POST"])
    app.add_url_rule("/keys", "keys", lambda: keys.as_dict(private=False))
    return app


@contextmanager
def running_provider():
    """Gives the issuer's address."""
    server = make_server("127.0.0.1", 0, _application(), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
