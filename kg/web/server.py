"""Listening, and answering until a signal comes."""

import socket
from ipaddress import ip_address

import uvicorn
from fastapi import FastAPI

from kg.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    """Take the port before anything slow starts, so that a taken one is reported at once."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot serve the page on {host}, port {port}: {error.strerror}. "
            "Choose another with --port or --host; --port 0 takes a free one."
        ) from error


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds it."""
    host, port = listener.getsockname()[:2]
    name = "localhost" if ip_address(host).is_unspecified else f"[{host}]" if ":" in host else host
    return f"http://{name}:{port}"


def run(app: FastAPI, listener: socket.socket) -> None:
    # Connections inherit this. Without it, each answer on a kept connection can wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, log_level="error", ws="none", lifespan="off", server_header=False, timeout_graceful_shutdown=5
    )
    uvicorn.Server(config).run([listener])
