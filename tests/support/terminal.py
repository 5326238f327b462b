"""Runs a script on a pseudo-terminal."""

import os
import select

import pytest


def on_terminal(home, *arguments, typed="", **options):
    """The exit code, and all that the screen received."""
    controller, terminal = pytest.importorskip("pty").openpty()
    screen = b""
    env = {"TERM": "xterm", "COLUMNS": "100"} | options.pop("env", {})
    with home.start(
        *arguments, stdin=terminal, stdout=terminal, stderr=terminal, env=env, **options
    ) as process:
        os.write(controller, typed.encode())
        while (ready := select.select([controller], [], [], 0.2)[0]) or process.poll() is None:
            screen += os.read(controller, 65536) if ready else b""
    os.close(terminal)
    os.close(controller)
    return process.returncode, screen.decode()
