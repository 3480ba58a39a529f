"""A loopback SOCKS5 proxy (RFC 1928) that leads every name to one loopback server."""

import select
import socket
from socketserver import BaseRequestHandler
from urllib.parse import urlsplit

from tests.servers.loopback import LoopbackServer


class SocksProxy(LoopbackServer):
    def __init__(self, target):
        super().__init__(_Handler)
        self.target = urlsplit(target.url)
        self.names = []


class _Handler(BaseRequestHandler):
    def handle(self):
        owner, client = self.server.owner, self.request
        client.recv(257)
        client.sendall(b"\x05\x00")
        request = client.recv(262)
        owner.names.append(request[5 : 5 + request[4]].decode())
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection((owner.target.hostname, owner.target.port)) as server:
            other = {client: server, server: client}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)
