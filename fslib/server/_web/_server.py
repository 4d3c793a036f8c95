"""Run the website with waitress."""

import logging
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import waitress
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from fslib.errors import InputError
from fslib.server._client import is_loopback
from fslib.server._rules._site import Site
from fslib.server._web._app import create_app
from fslib.server._web._visit import LARGEST_FORM


class _CappedBuffer(OverflowableBuffer):
    def append(self, s: bytes) -> None:
        if len(self) <= LARGEST_FORM:
            super().append(s)


class _Parser(HTTPRequestParser):
    """Reads an oversized body to its end, and throws the excess away.

    If the connection were cut instead, a browser could not show the page that explains why.
    """

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _CappedBuffer(self.adj.inbuf_overflow)


class _Channel(HTTPChannel):
    parser_class = _Parser


def listen(host: str, port: int) -> socket.socket:
    """Take a port, or say why it cannot be had. Port 0 is any that is free."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None


def create_server(site: Site, listener: socket.socket) -> Any:
    """Return a waitress server for the site; its ``run`` serves until it is interrupted."""
    rules = site.course.settings.website
    public = urlsplit(rules.url or "")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is no fault
    server: Any = waitress.create_server(
        create_app(site),
        sockets=[listener],
        url_scheme=public.scheme or "http",
        url_prefix=public.path,
        ident="fslib",
        connection_limit=500,  # each browser of a class keeps one or two open
        channel_timeout=30,
        cleanup_interval=10,
        asyncore_use_poll=True,
        max_request_body_size=2**32,
        max_request_header_size=2**15,
    )
    server.channel_class = _Channel
    return server


def serve(
    site: Site,
    host: str = "127.0.0.1",
    port: int = 8000,
    *,
    on_ready: Callable[[str], object] = print,
) -> None:
    """Run the website until it is interrupted.

    Parameters
    ----------
    site : Site
    host : str
        The address to listen on. By default only this machine can connect.
    port : int
        With 0, any free port is taken.
    on_ready : callable
        Is given the website's address once the port is taken, before any request is answered.
    """
    with listen(host, port) as listener:
        server = create_server(site, listener)
        if not is_loopback(host):
            logging.getLogger("fslib.server").warning(
                "Warning: this port is not encrypted. Let students reach it only through a proxy "
                "with TLS."
            )
        on_ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        server.run()
