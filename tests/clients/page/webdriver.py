"""Firefox and WebKit, driven through WebDriver with real key presses and clicks.

Firefox speaks WebDriver BiDi itself, on a WebSocket. WebKit speaks classic WebDriver through
WebKitWebDriver, and needs a display. The two protocols describe input alike.
"""

import asyncio
import json
import os
import signal
import subprocess
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from itertools import count
from urllib.request import ProxyHandler, Request, build_opener

from websockets.asyncio.client import connect

from tests.support.processes import free_port, require

ENTER = "\ue007"
PATIENCE_SECONDS = 60

# Firefox finds no host by name and asks for none, so it reaches nothing but the test's server.
FIREFOX_PREFERENCES = 'user_pref("network.dns.disabled", true);'

CENTRE_OF_CONTROL = """(() => {
    const control = [...document.querySelectorAll("button, a")]
        .find((one) => one.innerText.startsWith(%s));
    control?.scrollIntoView({ block: "center" });
    const box = control?.getBoundingClientRect();
    const at = box && [box.x + box.width / 2, box.y + box.height / 2].map(Math.round);
    return at && control.contains(document.elementFromPoint(...at)) ? at : null;
})()"""


async def eventually(attempt):
    give_up = time.monotonic() + PATIENCE_SECONDS
    while True:
        with suppress(OSError):
            if result := await attempt():
                return result
        assert time.monotonic() < give_up, f"still false after {PATIENCE_SECONDS} s"
        await asyncio.sleep(0.1)


@contextmanager
def running(*command, home, stdout=subprocess.DEVNULL, **env):
    """A program in a process group of its own, which ends with all that it started."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home), **env}
    options = {"stdout": stdout, "stderr": subprocess.DEVNULL, "start_new_session": True}
    with subprocess.Popen([str(word) for word in command], env=env, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGTERM)


class Browser:
    """What a person does, on top of a protocol's `goto`, `evaluate` and `perform`."""

    async def sees(self, *texts):
        for text in texts:
            script = f"document.body?.innerText.includes({json.dumps(text)}) ?? false"
            await eventually(lambda script=script: self.evaluate(script))

    async def press(self, label):
        x, y = await eventually(lambda: self.evaluate(CENTRE_OF_CONTROL % json.dumps(label)))
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        moves = [{"type": "pointerMove", "x": x, "y": y}, *clicks]
        await self.perform({"type": "pointer", "id": "mouse", "actions": moves})

    async def guess(self, value):
        await eventually(lambda: self.evaluate("document.activeElement.id === 'guess'"))
        keys = f"{value}{ENTER}"
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        await self.perform({"type": "key", "id": "keyboard", "actions": strokes})


class Firefox(Browser):
    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)

    async def call(self, method, **params):
        id = next(self._ids)
        await self._socket.send(json.dumps({"id": id, "method": method, "params": params}))
        while (reply := json.loads(await self._socket.recv())).get("id") != id:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    async def start(self):
        await self.call("session.new", capabilities={})
        self._context = (await self.call("browsingContext.create", type="tab"))["context"]
        return self

    async def goto(self, url):
        await self.call("browsingContext.navigate", context=self._context, url=url, wait="complete")

    async def reload(self):
        await self.call("browsingContext.reload", context=self._context, wait="complete")

    async def evaluate(self, script):
        target, text = {"context": self._context}, f"JSON.stringify({script})"
        reply = await self.call(
            "script.evaluate", expression=text, target=target, awaitPromise=False
        )
        return json.loads(reply["result"]["value"])

    async def perform(self, source):
        await self.call("input.performActions", context=self._context, actions=[source])


class WebKit(Browser):
    def __init__(self, port):
        self._url = f"http://127.0.0.1:{port}/session"

    async def call(self, path, **body):
        def post():
            request = Request(self._url + path, json.dumps(body).encode())
            with build_opener(ProxyHandler({})).open(request, timeout=PATIENCE_SECONDS) as reply:
                return json.load(reply)["value"]

        return await asyncio.to_thread(post)

    async def start(self):
        session = await eventually(lambda: self.call("", capabilities={}))
        self._url += f"/{session['sessionId']}"
        return self

    async def goto(self, url):
        await self.call("/url", url=url)

    async def reload(self):
        await self.call("/refresh")

    async def evaluate(self, script):
        return await self.call("/execute/sync", script=f"return {script}", args=[])

    async def perform(self, source):
        await self.call("/actions", actions=[source])


@asynccontextmanager
async def firefox(home):
    program, port = require("firefox-esr", "firefox"), free_port()
    (home / "user.js").write_text(FIREFOX_PREFERENCES)
    flags = ["--headless", "--no-remote", "--profile", home, "--remote-debugging-port", port]
    with running(program, *flags, home=home):
        url = f"ws://127.0.0.1:{port}/session"
        async with await eventually(lambda: connect(url, proxy=None, max_size=None)) as socket:
            yield await Firefox(socket).start()


@asynccontextmanager
async def webkit(home):
    driver, screen, port = require("WebKitWebDriver"), require("Xvfb"), free_port()
    with ExitStack() as stack:
        flags = ["-displayfd", 1, "-nolisten", "tcp"]
        display = stack.enter_context(running(screen, *flags, home=home, stdout=subprocess.PIPE))
        env = {"DISPLAY": f":{int(display.stdout.readline())}", "NO_AT_BRIDGE": "1"}
        stack.enter_context(running(driver, f"--port={port}", home=home, **env))
        yield await WebKit(port).start()
