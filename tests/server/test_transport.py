import contextlib
import random
import socket
import subprocess
import sys

import psutil
import pytest
import websocket
from s2clientprotocol import sc2api_pb2 as api

from sc2bot.children import module_command
from sc2bot.server.transport import MAX_MESSAGE_BYTES

PING = api.Request(ping=api.RequestPing(), id=7).SerializeToString()


def connect(server, path="/sc2api", **options):
    url = f"ws://{server.host}:{server.port}{path}"
    return contextlib.closing(websocket.create_connection(url, timeout=120, **options))


def ask(connection, message):
    connection.send_binary(message)
    return api.Response.FromString(connection.recv())


def assert_answers(server):
    with connect(server) as connection:
        response = ask(connection, PING)
    assert response.id == 7 and response.ping.data_version.startswith("sc2bot")


def test_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]

    command = [*module_command("sc2bot.server"), "-listen", "not-loopback.invalid", "-port", "0"]
    refused = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert refused.returncode == 2 and "invalid choice" in refused.stderr


def test_malformed_requests_get_errors_on_a_connection_that_stays_usable(server):
    rng = random.Random(0)
    with connect(server) as connection:
        assert "not a Request" in ask(connection, b"\xff" * 40).error[0]
        assert "empty" in ask(connection, b"").error[0]
        for _ in range(50):
            assert ask(connection, b"\xff" + rng.randbytes(rng.randrange(60))).error
        assert ask(connection, PING).HasField("ping")


def test_a_message_in_several_frames_is_one_request(server):
    with connect(server) as connection:
        connection.send_frame(websocket.ABNF.create_frame(PING[:2], websocket.ABNF.OPCODE_BINARY, fin=0))
        connection.send_frame(websocket.ABNF.create_frame(PING[2:], websocket.ABNF.OPCODE_CONT, fin=1))
        assert api.Response.FromString(connection.recv()).id == 7


def test_an_oversized_message_is_refused_from_its_header(server):
    with connect(server) as connection:
        connection.sock.sendall(b"\x82\xff" + (MAX_MESSAGE_BYTES + 1).to_bytes(8) + b"mask")
        frame = connection.recv_frame()
    assert (frame.opcode, int.from_bytes(frame.data[:2])) == (websocket.ABNF.OPCODE_CLOSE, 1009)
    assert_answers(server)


def test_strays_do_not_block_the_game(server):
    address = (server.host, server.port)
    with socket.create_connection(address), socket.create_connection(address) as babbler:
        babbler.sendall(b"this is not HTTP\r\n\r\n")
        assert_answers(server)


@pytest.mark.parametrize(
    ("options", "status"), [({"path": "/other"}, 404), ({"origin": "https://page.invalid"}, 403), ({}, 409)]
)
def test_other_paths_web_pages_and_second_clients_are_refused(server, options, status):
    with connect(server) as first:
        with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
            connect(server, **options)
        assert refusal.value.status_code == status
        assert ask(first, PING).HasField("ping")


def test_exits_on_quit_without_a_signal(launch):
    from pysc2.lib import remote_controller

    process = launch()
    child = psutil.Process(process.pid)
    remote_controller.RemoteController(process.host, process.port, process).quit()
    assert child.wait(30) == 0


def test_exits_when_its_program_is_killed():
    program = (
        "import socket, subprocess, sys, portpicker, time\n"
        "port = portpicker.pick_unused_port()\n"
        "server = subprocess.Popen([*sys.argv[1:], '-port', str(port)])\n"
        "while socket.socket().connect_ex(('127.0.0.1', port)): time.sleep(0.1)\n"
        "print(server.pid, flush=True)\n"
        "time.sleep(600)\n"
    )
    command = [sys.executable, "-c", program, *module_command("sc2bot.server")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        assert psutil.Process(int(parent.stdout.readline())).is_running()
        parent.kill()
        # The server shares this pipe, which therefore ends only when both have gone.
        assert parent.communicate(timeout=30)[0] == b""


def test_exits_when_its_program_is_killed_during_the_launch(stand_in):
    # The program leaves as soon as the launcher has become Python, which is long before it listens.
    program = (
        "import os, psutil, subprocess, sys, time\n"
        "server = subprocess.Popen([sys.argv[1], '-port', '0'])\n"
        "while '-P' not in psutil.Process(server.pid).cmdline(): time.sleep(0.001)\n"
        "print(server.pid, flush=True)\n"
        "os._exit(0)\n"
    )
    command = [sys.executable, "-c", program, stand_in / "Versions/Base75689/SC2_x64"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        server = psutil.Process(int(parent.stdout.readline()))
        try:
            assert parent.communicate(timeout=30)[0] == b""
        except subprocess.TimeoutExpired:
            server.kill()
            raise
