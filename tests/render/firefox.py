"""Drives a stock Firefox through Marionette, its own protocol. Playwright needs a patched build."""

import contextlib
import json
import os
import socket
import subprocess
from pathlib import Path

from tests.render.maps import wait_for

_PREFERENCES = {
    "marionette.port": 0,  # any free one
    "network.dns.disabled": True,  # so that Firefox itself calls nobody
    "network.proxy.type": 0,
    "webgl.force-enabled": True,  # also without a graphics card
}


class Firefox:
    def __init__(self, stream):
        self._stream = stream
        self._receive()  # its greeting
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert not error, error
        return result

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def click(self, x, y):
        steps = [
            {"type": "pointerMove", "x": round(x), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def press(self, keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) != b":":
            assert byte, "Firefox has gone"
            length += byte
        return json.loads(self._stream.read(int(length)))


@contextlib.contextmanager
def started(program):
    """On a virtual screen, because a headless Firefox has no WebGL."""
    profile = Path("profile").resolve()
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    port = profile / "MarionetteActivePort"
    with contextlib.ExitStack() as stack:

        def run(*command, **settings):
            process = stack.enter_context(subprocess.Popen(command, **settings))
            stack.callback(process.terminate)
            return process

        screen = run("Xvfb", "-displayfd", "1", "-nolisten", "tcp", stdout=subprocess.PIPE)
        display = {"DISPLAY": f":{int(screen.stdout.readline())}", "HOME": str(profile)}
        run(program, "--marionette", "--no-remote", "--profile", profile, env=os.environ | display)
        wait_for(lambda path: path.exists() and bool(path.read_text()), port)
        link = stack.enter_context(
            socket.create_connection(("127.0.0.1", int(port.read_text())), 120)
        )
        yield Firefox(stack.enter_context(link.makefile("rwb")))
