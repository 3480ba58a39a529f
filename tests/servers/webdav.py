"""A real WebDAV server on loopback, over a folder, which can be made to fail as real ones do."""

import threading

from cheroot.wsgi import Server
from wsgidav.wsgidav_app import WsgiDAVApp

PASSWORD = "p@ss/word"


class WebDav:
    def __init__(self, folder):
        self.folder, self.is_full, self.garbles = folder, False, False
        users = {"*": {"ann": {"password": PASSWORD}}}
        self._app = WsgiDAVApp(
            {
                "provider_mapping": {"/dav": str(folder)},
                "simple_dc": {"user_mapping": users},
                "logging": {"enable": False},
                "verbose": 0,
            }
        )

    def _serve(self, environ, start_response):
        if self.is_full and environ["REQUEST_METHOD"] == "PUT":
            environ["wsgi.input"].read()
            start_response("507 Insufficient Storage", [("Content-Length", "0")])
            return [b""]
        body = self._app(environ, start_response)
        return (part[::-1] for part in body) if self.garbles and environ["REQUEST_METHOD"] == "GET" else body

    def __enter__(self):
        self._server = Server(("127.0.0.1", 0), self._serve, numthreads=2, shutdown_timeout=0.1)
        self._server.expiration_interval = 0.02
        self._server.prepare()
        self.url = f"http://ann:p%40ss%2Fword@127.0.0.1:{self._server.bind_addr[1]}/dav"
        threading.Thread(target=self._server.serve, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.stop()
