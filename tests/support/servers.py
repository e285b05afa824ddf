"""Servers on loopback: a package index, a proxy, or a ccache remote store."""

import socket
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class _Handler(BaseHTTPRequestHandler):
    def _answer(self, status, body=b"", length=None, headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body) if length is None else length))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        server, path = self.server, urlsplit(self.path).path
        server.requests.append((self.command, self.path))
        if server.authorization and self.headers["Authorization"] != server.authorization:
            self._answer(401)
        elif server.answers.get(path):
            status, headers = server.answers[path].pop(0)
            self._answer(status, headers=headers)
        elif path not in server.files:
            self._answer(404)
        elif server.truncations.get(path):
            server.truncations[path] -= 1
            self._answer(200, server.files[path][:10], len(server.files[path]))
        else:
            self._answer(200, server.files[path])

    do_HEAD = do_GET

    def do_PUT(self):
        self.server.files[self.path] = self.rfile.read(int(self.headers["Content-Length"]))
        self._answer(201)

    def log_message(self, *_):
        pass


@contextmanager
def file_server(tls_context=None):
    """Set `files`, `truncations` (how often to cut a path short) or `authorization` on it.

    `answers` lists for a path the statuses, each with its headers, that come before the file.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.files, server.truncations, server.requests, server.authorization = {}, {}, [], None
        server.answers = {}
        server.url = f"{'https' if tls_context else 'http'}://127.0.0.1:{server.server_port}"
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def socks_proxy(target):
    """SOCKS 5, for IPv4. It notes each address in `asked_for`, and always leads to `target`."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(257)
            self.request.sendall(b"\5\0")
            asked = self.request.recv(10)
            proxy.asked_for.append((socket.inet_ntoa(asked[4:8]), int.from_bytes(asked[8:])))
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            target.finish_request(self.request, self.client_address)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.url, proxy.asked_for = f"socks5://127.0.0.1:{proxy.server_address[1]}", []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
