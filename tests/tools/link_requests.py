"""link_requests.py ADDRESS TOKEN PRODUCT: a client written from formats/live.md, which sends a
watch good and bad requests. PRODUCT is the manifest's path of a.txt, which holds "cooked bytes"."""
import random
import socket
import struct
import sys

HELLO, READ, WELCOME, REFUSED, ASSET, STATE, DATA = 1, 3, 16, 17, 18, 23, 24
PORT = int(sys.argv[1].rsplit(":", 1)[1])
TOKEN = sys.argv[2].encode()
HASH = bytes.fromhex(sys.argv[3].split("/")[-1].split(".")[0])


class Client:
    def __init__(self):
        self.socket = socket.create_connection(("127.0.0.1", PORT), timeout=20)
        self.stream = self.socket.makefile("rb")

    def ask(self, kind, body):
        self.socket.sendall(struct.pack("<II", len(body), kind) + body)
        return self.receive()

    def receive(self):
        header = self.stream.read(8)
        if not header:
            return None, b""
        size, kind = struct.unpack("<II", header)
        return kind, self.stream.read(size)

    def leave(self):
        self.socket.shutdown(socket.SHUT_WR)
        assert self.stream.read() == b""

    def greet(self, role, version=1, token=TOKEN):
        return self.ask(HELLO, b"KELK" + struct.pack("<II", version, role) + token + b"\0")[0]

    def read(self, offset, size, extension=b"txt"):
        return self.ask(READ, HASH + struct.pack("<QI", offset, size) + extension + b"\0")


def check_greetings():
    assert Client().greet(1, version=2) == REFUSED
    assert Client().greet(1, token=b"") == REFUSED
    stranger = Client()
    assert stranger.read(0, 12)[0] == REFUSED
    assert stranger.receive()[0] is None


def check_news():
    game = Client()
    assert game.greet(0) == WELCOME
    messages = dict(iter(game.receive, (STATE, struct.pack("<I", 6))))
    assert messages[ASSET][16:40] == struct.pack("<Q", 12) + HASH
    assert messages[ASSET].endswith(b"a.txt\0raw\0txt\0\0")


def check_reads():
    game = Client()
    assert game.greet(1) == WELCOME
    assert game.read(7, 5) == (DATA, b"bytes")
    for request in [(7, 6), (2**64 - 1, 1), (0, 2**32 - 1), (0, 1, b"txt/../../.."), (0, 1, b"x" * 99)]:
        assert game.read(*request) == (DATA, b""), request


def send_noise():
    chance = random.Random(9)
    for _ in range(200):
        game = Client()
        if chance.random() < 0.5:
            game.greet(1)
        size = chance.choice([0, 1, 8, 28, 29, 4096, 4097, 2**32 - 1])
        game.socket.sendall(struct.pack("<II", size, chance.randrange(5)) + chance.randbytes(40))
        game.socket.close()


def check_limit():
    games = [Client() for _ in range(64)]
    assert all(game.greet(1) == WELCOME for game in games)
    kind, cause = Client().ask(HELLO, b"KELK" + struct.pack("<II", 1, 0) + TOKEN + b"\0")
    assert kind == REFUSED and b"limit of 64 connections" in cause
    assert games[0].read(0, 6) == (DATA, b"cooked")
    for game in games:
        game.leave()


check_limit()
check_greetings()
check_news()
send_noise()
silent = [Client() for _ in range(80)]
check_reads()
