"""OSC on a loopback socket of the test's own."""

import math
import socket
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifemusic import LifeMusicError
from lifemusic.control.osc import OscServer, decoded, encoded, messages
from tests.parts import until

BUNDLE = b"#bundle\0" + b"\xff" * 8  # It is dated far ahead.


def bound():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    udp.setblocking(False)
    return udp


def free_port():
    with bound() as udp:
        return udp.getsockname()[1]


def bundle(*packets):
    return BUNDLE + b"".join(len(each).to_bytes(4) + each for each in packets)


class Client:
    def __init__(self, rig, udp, port):
        self.rig, self.udp, self.port, self.answers = rig, udp, port, {}

    def send(self, *packets):
        for packet in packets:
            self.udp.sendto(packet, ("127.0.0.1", self.port))

    def until(self, condition):
        def met():
            self.rig.run(0.05)
            with suppress(BlockingIOError):
                while True:
                    address, (self.answers[address],) = decoded(self.udp.recv(2048))
            return condition()

        until(met)


@pytest.fixture
def client(rigs):
    port = free_port()
    with closing(OscServer(str(port))) as server, bound() as udp:
        rig = rigs(osc=server)
        rig.run()
        assert {each.getsockname()[0] for each in server._sockets.values()} <= {"127.0.0.1", "::1"}
        yield Client(rig, udp, port)


def test_it_answers_with_what_changes_and_what_is_asked(client):
    client.send(bundle(encoded("/swing", 0.33), bundle(encoded("/voice/2/mute", 1.0))))
    client.until(lambda: "/swing" in client.answers)
    client.rig.studio.settings.set_piece(bpm=77)
    client.send(b"/meter\0\0")
    client.until(lambda: {"/bpm", "/meter", "/voice/2/mute"} <= client.answers.keys())
    wanted = {"/swing": 0.33, "/voice/2/mute": 1, "/bpm": 77, "/meter": "4/4"}
    assert wanted.items() <= client.answers.items()
    assert "/voice/1/gate" not in client.answers


def test_bad_messages_change_nothing_and_are_reported_once(client, capfd):
    bad = [
        b"",
        b"junk",
        b"/\xff\xfe\0",
        b"/swing\0\0,f\0\0",
        b"/bpm\0\0\0\0,Z\0\0",
        BUNDLE + (-4).to_bytes(4, signed=True),
        encoded("/bpm", math.nan),
        encoded("/save", "a.toml"),
        encoded("/reply", client.port),
    ]
    client.send(*bad, *bad, b"/bpm\0\0\0\0")
    client.until(lambda: client.answers)
    client.rig.run(1)
    assert len(client.rig.said) == 4
    assert not client.rig.document.can_undo
    assert capfd.readouterr().err == ""


def test_a_floods_last_value_counts(client):
    client.send(bundle(*(encoded("/bpm", 30 + n % 200) for n in range(400)), encoded("/bpm", 19)))
    client.until(lambda: client.rig.piece.bpm == 19)
    client.rig.send("/undo")
    assert not client.rig.document.can_undo


@pytest.mark.parametrize("spare", [b"i\0\0\0\1", b"sabc\0", b"b\0\0\0\0", b"m\0\0\0\0", b"T"])
def test_a_spare_argument_is_left_out(client, spare):
    client.send(b"/bpm\0\0\0\0,i" + spare[:1] + b"\0" + (77).to_bytes(4) + spare[1:])
    client.until(lambda: client.rig.piece.bpm == 77)
    assert not client.rig.said


@pytest.mark.parametrize("packet", [b"/step\0\0\0", b"/step\0\0\0,\0\0\0", b"/step" + bytes(7)])
def test_a_message_needs_no_type_tags(client, packet):
    client.send(packet, packet)
    client.until(lambda: client.rig.document.world.generation == 2)


def test_a_fader_sets_its_control_and_is_told_where_that_is(client):
    client.send(encoded("/bpm", 0.5), encoded("/fader/voice/1/volume", 1.0))
    client.until(lambda: client.answers.get("/fader/voice/1/volume") == 1 and client.rig.said)
    assert client.rig.piece.voices[0].volume == 127
    assert "sends to /fader/bpm" in client.rig.said[0]
    client.send(encoded("/voice/1/volume", 64))
    client.until(lambda: 0.49 < client.answers["/fader/voice/1/volume"] < 0.51)


def test_localhost_may_be_ipv6(client):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    with socket.socket(socket.AF_INET6, socket.SOCK_DGRAM) as udp:
        udp.connect(("::1", client.port))
        udp.setblocking(False)
        udp.send(encoded("/bpm", 77))
        other = Client(client.rig, udp, client.port)
        other.until(lambda: other.answers.get("/bpm") == 77)


@given(st.sampled_from([b"/", b"/bpm\0\0\0\0,", BUNDLE]), st.binary(max_size=40))
def test_packets_raise_only_our_own_errors(start, rest):
    with suppress(LifeMusicError):
        assert all(decoded(each)[0].startswith("/") for each in messages(start + rest))


def test_a_wrong_or_taken_port_and_a_missing_map_get_one_line(cli):
    for place in ("nine", "0", "70000"):
        assert cli(f"play glider --silent --osc {place}", code=2)[1].count("\n") == 1
    with bound() as udp:
        _, said = cli(f"play glider --silent --osc {udp.getsockname()[1]}", code=1)
    assert "cannot listen for OSC on 127.0.0.1" in said
    assert "no.toml: cannot read it" in cli("play glider --map no.toml --midi-in a", code=2)[1]
