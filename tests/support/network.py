"""Watches the connections of a process."""

from contextlib import contextmanager

# Records every look-up and connection that Python makes, and lets only loopback through.
WATCH = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host, port = (arguments[1] if event == "socket.connect" else arguments)[:2]
        with open({log!r}, "a") as log:
            print(f"http://{{host}}:{{port}}", file=log)
        if host != "127.0.0.1":
            raise OSError("not loopback")

sys.addaudithook(watch)
"""


@contextmanager
def watched(home):
    """Settings that watch a run, and a set that afterwards holds the addresses that it tried."""
    log, contacted = home.write("connections", ""), set()
    yield (
        {
            "PYTHONPATH": str(
                home.write("watch/sitecustomize.py", WATCH.format(log=str(log))).parent
            )
        },
        contacted,
    )
    contacted.update(log.read_text().split())
