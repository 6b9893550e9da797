"""A stand-in OpenID Connect provider on loopback, to which each login is a new user."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey


@contextmanager
def provider():
    """Yields its address."""
    key, asked = RSAKey.generate_key(2048, auto_kid=True), {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            request = urlsplit(self.path)
            if request.path == "/authorize":
                asked.update(parse_qsl(request.query))
                back = urlencode({"code": "granted", "state": asked["state"]})
                self.send_response(302)
                self.send_header("Location", f"{asked['redirect_uri']}?{back}")
                self.end_headers()
            elif request.path == "/keys":
                self.answer(KeySet([key]).as_dict(private=False))
            else:
                self.answer(
                    {
                        "issuer": url,
                        "authorization_endpoint": f"{url}/authorize",
                        "token_endpoint": f"{url}/token",
                        "jwks_uri": f"{url}/keys",
                    }
                )

        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            now = int(time.time())
            claims = {"iss": url, "aud": asked["client_id"], "nonce": asked["nonce"]}
            claims |= {"sub": asked["state"][-20:], "iat": now, "exp": now + 600}
            token = jwt.encode({"alg": "RS256", "kid": key.kid}, claims, key)
            self.answer({"access_token": "unused", "token_type": "Bearer", "id_token": token})

        def answer(self, content):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
