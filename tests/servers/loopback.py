"""What the loopback servers share."""

import threading
from http.server import ThreadingHTTPServer


class LoopbackServer:
    """A context manager that serves on a free port. Its handler finds it as `self.server.owner`."""

    def __init__(self, handler, path=""):
        self._handler, self._path = handler, path
        self.closing = threading.Event()  # Releases any request that is hanging.

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self._handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}{self._path}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()
