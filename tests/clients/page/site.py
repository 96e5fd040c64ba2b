"""A real node with a known secret and a clock that can be put forward, and browsers that visit.

Browsers reach it over plain HTTP by a made-up name, as on a home network. A test fails if any of
its pages threw, broke the Content-Security-Policy or asked another origin for anything.
"""

import re
import secrets
import time
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from playwright.async_api import expect

from hotcold_protocol.client import connect
from hotcold_protocol.rules.game.fairness import SALTS
from hotcold_server.clock import system_clock
from hotcold_server.config import Config
from hotcold_server.node import running_node
from hotcold_server.storage import StoreConfig, open_store

HOST = "hotcold.test"
PHONE = {"width": 360, "height": 740}
SMALL_PHONE = {"width": 320, "height": 568}
WALL = {"width": 1024, "height": 768}
DESKTOP = {"width": 1280, "height": 720}
TOUCH = {"viewport": SMALL_PHONE, "has_touch": True, "is_mobile": True}

# The address bar's pop-ups cost each window more than the page does. This list replaces
# Playwright's own, so it repeats the parts of that one which matter here.
UNWANTED = [
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    "DestroyProfileOnBrowserClose",
    "PaintHolding",
]

# Every text that the page has drawn, in order.
RECORD = """
    window.drawn = [];
    new MutationObserver(() => drawn.push(document.querySelector("main")?.innerText ?? ""))
        .observe(document, { childList: true, subtree: true });
"""

in_browser = pytest.mark.asyncio(loop_scope="session")
"""Chromium is started once, so its tests share its event loop."""


async def launch(playwright, program):
    return await playwright.chromium.launch(
        executable_path=program,
        args=[
            f"--host-resolver-rules=MAP {HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--no-proxy-server",
            "--disable-gpu",
            "--disable-quic",
            f"--disable-features={','.join(UNWANTED)}",
        ],
    )


@asynccontextmanager
async def open_site(browser):
    async with AsyncExitStack() as stack:
        site = Site(browser, stack)
        await site.start()
        stack.push_async_callback(site.stop)
        yield site
    assert not site.faults, site.faults


class Site:
    def __init__(self, browser, stack):
        self.browser, self.stack = browser, stack
        self.port, self.faults = 0, []
        self.ahead_ms = 0
        self.offset = 36
        """How far above the range's low end every secret lies: 37 in 1–100. None is random."""

    async def start(self, place=None):
        self._node = AsyncExitStack()
        store = await self._node.enter_async_context(open_store(place or StoreConfig(memory=True)))
        config = Config(port=self.port, commands_per_second=0)
        node = running_node(store, config, lambda: system_clock() + self.ahead_ms, self._draw)
        self.node = await self._node.enter_async_context(node)
        self.port = self.node.port
        self.url, self.server = f"http://{HOST}:{self.port}/", f"http://127.0.0.1:{self.port}"

    async def stop(self):
        await self._node.aclose()

    def now(self):
        return time.time_ns() // 1_000_000 + self.ahead_ms

    async def put_forward(self, ms, *sleepers):
        """Moves the server's clock. These visitors' devices wake, and so read it again."""
        self.ahead_ms += ms
        for visitor in sleepers:
            await visitor.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")

    def _draw(self, below):
        known = below != SALTS and self.offset is not None
        return self.offset % below if known else secrets.randbelow(below)

    async def client(self, name=None, **options):
        """A player on the Python library."""
        return await self.stack.enter_async_context(connect(self.server, name=name, **options))

    async def visit(self, path="", *, root=None, script=None, **options):
        """A new person, with a browser of their own."""
        root = root or self.url
        options = {"viewport": PHONE, "reduced_motion": "reduce", **options}
        context = await self.browser.new_context(base_url=root, **options)
        self.stack.push_async_callback(context.close)
        context.on("weberror", lambda error: self.faults.append(error.error.stack))
        context.on("console", self._console)
        context.on("request", lambda sent: sent.url.startswith(root) or self.faults.append(sent))
        if script:
            await context.add_init_script(script)
        visitor = Visitor(await context.new_page())
        await visitor.page.goto(path or "./")
        return visitor

    async def join(self, game, **options):
        """A new person who opens the match's link and takes a seat."""
        visitor = await self.visit(game.link.removeprefix(f"{self.server}/"), **options)
        await visitor.press("Join the match")
        await expect(visitor.button("Join the match")).to_have_count(0)
        return visitor

    def _console(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)


class Visitor:
    """A page, used as a person would: by roles, labels and the words on it."""

    def __init__(self, page):
        self.page = page
        self.main = page.locator("main")
        self.box = page.get_by_label("Your guess", exact=True)
        self.history = page.get_by_label("Your guesses").locator("li b")
        self.voice = page.locator("[aria-live]")

    @property
    def code(self):
        return re.search(r"/m/(\w+)", self.page.url)[1]

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    async def press(self, name):
        await self.button(name).click()

    def key(self, name):
        return self.page.get_by_label("Keypad").get_by_role("button", name=str(name))

    async def tap(self, *keys):
        for name in keys:
            await self.key(name).tap()

    async def follow(self, name):
        await self.page.get_by_role("link", name=name).first.click()
        await self.arrives()

    async def arrives(self):
        """The last screen stays until the next is ready, and both may have a box or a word."""
        await expect(self.page.locator("#page")).not_to_have_attribute("aria-busy", "true")

    async def confirm(self, name):
        await self.page.get_by_role("dialog").get_by_role("button", name=name).click()

    async def choose(self, *labels):
        for label in labels:
            await self.page.get_by_label(re.compile(f"^{label}")).first.check()

    async def manage(self, name, act, new_name=None):
        """As a host, opens a player's row and presses something there."""
        await self.page.get_by_label("Seats").get_by_role("button", name=name).click()
        if new_name:
            await self.page.get_by_label("Name", exact=True).fill(new_name)
        await self.confirm(act)

    async def unfold(self, summary):
        await self.page.get_by_text(summary, exact=True).click()

    async def change_game(self, *labels):
        await self.page.get_by_text("Change game").click()
        await self.choose(*labels)

    async def sees(self, *texts):
        for text in texts:
            await expect(self.page.locator("#page")).to_contain_text(text, use_inner_text=True)

    async def type(self, text):
        await self.arrives()
        await self.box.fill(str(text))
        await self.box.press("Enter")

    async def guess(self, *values):
        """Guesses, and waits for each clue."""
        for value in values:
            await self.type(value)
            shown = re.compile(f"^{value:,}$".replace("-", "−"))
            await expect(self.main.locator(".chip b", has_text=shown).first).to_be_attached()

    async def tab(self, path):
        """Another tab of the same browser."""
        other = Visitor(await self.page.context.new_page())
        await other.page.goto(path)
        return other

    async def call(self, module, function, *arguments):
        """What a function of one of the page's modules gives for each list of arguments."""
        return await self.page.evaluate(
            """async ([path, name, calls]) => {
                const module = await import(new URL(`static/${path}`, document.baseURI));
                return calls.map((call) => module[name](...call));
            }""",
            [module, function, arguments],
        )
