"""The game's websocket: one client at a time, and one reply to each message."""

import contextlib
import socket
import threading
from collections.abc import Iterator
from http import HTTPStatus
from typing import Protocol
from urllib.parse import urlsplit

from websockets.frames import DATA_OPCODES, Frame
from websockets.http11 import Request
from websockets.protocol import Event, State
from websockets.server import ServerProtocol

LOOPBACK = ("127.0.0.1", "::1", "localhost")
MAX_MESSAGE_BYTES = 32 * 2**20  # room for a real map, which pysc2 sends whole

_HANDSHAKE_SECONDS = 10
_HANDOVER_SECONDS = 1  # how long a new client waits for the previous one to disconnect


class Responder(Protocol):
    has_quit: bool

    def answer(self, message: bytes) -> bytes: ...

    def work_ahead(self) -> None: ...


class Listener:
    """Takes the port at once, so that clients queue while the engine loads."""

    def __init__(self, host: str, port: int) -> None:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self._socket = socket.create_server((host, port), family=family)
        self._in_use = threading.Lock()
        self._finished = threading.Event()

    def serve(self, responder: Responder) -> None:
        """Returns once a client has sent `quit` and left."""
        threading.Thread(target=self._accept, args=(responder,), daemon=True).start()
        self._finished.wait()

    def _accept(self, responder: Responder) -> None:
        while True:
            connection, _ = self._socket.accept()
            threading.Thread(target=self._attend, args=(connection, responder), daemon=True).start()

    def _attend(self, connection: socket.socket, responder: Responder) -> None:
        # The library's ready-made server hands each message from thread to thread, which costs more
        # than a game step. Its bare protocol also lets through pysc2's binary data in text frames.
        protocol = ServerProtocol(max_size=MAX_MESSAGE_BYTES)
        with contextlib.suppress(OSError), connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.settimeout(_HANDSHAKE_SECONDS)
            events = _events(connection, protocol)
            request = next(events, None)
            if not isinstance(request, Request):
                return
            refusal = _refusal(request)
            if not refusal and not self._in_use.acquire(timeout=_HANDOVER_SECONDS):
                refusal = HTTPStatus.CONFLICT, "Another client is connected to this game.\n"
            if refusal:
                protocol.send_response(protocol.reject(*refusal))
                _flush(connection, protocol)
                return
            try:
                protocol.send_response(protocol.accept(request))
                connection.settimeout(None)
                for message in _messages(events):
                    response = responder.answer(message)
                    if protocol.state is State.OPEN:
                        protocol.send_binary(response)
                        _flush(connection, protocol)
                    responder.work_ahead()
            finally:
                self._in_use.release()
                if responder.has_quit:
                    self._finished.set()


def _refusal(request: Request) -> tuple[HTTPStatus, str] | None:
    if request.path != "/sc2api":
        return HTTPStatus.NOT_FOUND, "The game's API is at /sc2api.\n"
    # Any web page can reach loopback through the user's browser, which then sends the page's Origin.
    with contextlib.suppress(ValueError):
        if all(urlsplit(origin).hostname in LOOPBACK for origin in request.headers.get_all("Origin")):
            return None
    return HTTPStatus.FORBIDDEN, "Only programs on this machine may connect.\n"


def _events(connection: socket.socket, protocol: ServerProtocol) -> Iterator[Event]:
    while _flush(connection, protocol) and (data := connection.recv(2**16)):
        protocol.receive_data(data)
        yield from protocol.events_received()


def _messages(events: Iterator[Event]) -> Iterator[bytes]:
    message = bytearray()
    for frame in events:
        if isinstance(frame, Frame) and frame.opcode in DATA_OPCODES:
            message += frame.data
            if frame.fin:
                yield bytes(message)
                message.clear()


def _flush(connection: socket.socket, protocol: ServerProtocol) -> bool:
    """Sends what is waiting. False once the protocol has ended the connection."""
    for data in protocol.data_to_send():
        if not data:
            return False
        connection.sendall(data)
    return True
