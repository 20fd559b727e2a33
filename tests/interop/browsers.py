"""Chromium and Firefox from PATH, headless and offline, behind the few calls that both can answer."""

import itertools
import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
FIREFOX_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
HEIGHT = 700
KEYS = {"Tab": "\ue004", "Enter": "\ue006", "Control": "\ue009", "ArrowRight": "\ue014"}
"""As WebDriver spells them."""


def installed(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, f"these tests need {names[0]} on PATH"
    return path


def environment(home):
    return {"PATH": os.environ["PATH"], "HOME": str(home)}


@contextmanager
def chromium(home):
    from playwright.sync_api import sync_playwright

    path = installed("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE, env=environment(home))


@contextmanager
def chromium_tab(home):
    with chromium(home) as browser:
        yield ChromiumTab(browser.new_page())


@contextmanager
def firefox_tab(home):
    """By WebDriver BiDi, which Firefox speaks itself. Playwright wants a build of its own."""
    from websockets.sync.client import connect

    preferences = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in FIREFOX_OFFLINE.items())
    (home / "user.js").write_text("".join(preferences))
    command = [installed("firefox", "firefox-esr"), "--headless", "--no-remote", "--profile", home]
    with subprocess.Popen(
        [*command, "--remote-debugging-port", "0"], env=environment(home), stderr=subprocess.PIPE, text=True
    ) as firefox:
        try:
            address = next(found[0] for line in firefox.stderr if (found := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", proxy=None) as socket:
                yield FirefoxTab(socket)
        finally:
            firefox.terminate()


class ChromiumTab:
    def __init__(self, page):
        self.page = page

    def open(self, path, width):
        self.page.set_viewport_size({"width": width, "height": HEIGHT})
        self.page.goto(path.as_uri())

    def reload(self):
        self.page.reload()

    def press(self, *chords):
        for chord in chords:
            self.page.keyboard.press(chord)

    def evaluate(self, expression):
        return self.page.evaluate(expression)


class FirefoxTab:
    def __init__(self, socket):
        self.socket, self.ids = socket, itertools.count()
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(timeout=60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path, width):
        viewport = {"width": width, "height": HEIGHT}
        self.call("browsingContext.navigate", context=self.context, url=path.as_uri(), wait="complete")
        self.call("browsingContext.setViewport", context=self.context, viewport=viewport)
        self.call("browsingContext.activate", context=self.context)

    def reload(self):
        self.call("browsingContext.reload", context=self.context, wait="complete")

    def press(self, *chords):
        actions = []
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.call("input.performActions", context=self.context, actions=[keyboard])

    def evaluate(self, expression):
        reply = self.call(
            "script.evaluate",
            expression=f"Promise.resolve({expression}).then((value) => JSON.stringify(value ?? null))",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])
