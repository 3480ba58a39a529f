"""A loopback receiver for Apprise's `json://` notifications."""

import json
from http.server import BaseHTTPRequestHandler

from tests.servers.loopback import LoopbackServer


class Receiver(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.received = []  # Of (title, message).
        self.refused = 0
        self.is_down = False

    @property
    def address(self):
        return self.url.replace("http://", "json://") + "/secret-path"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        owner, body = self.server.owner, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        is_down = owner.is_down
        if is_down:
            owner.refused += 1
        else:
            owner.received.append((body["title"], body["message"]))
        self.send_response(503 if is_down else 200)
        self.send_header("Content-Length", "0")
        self.end_headers()
