"""A real browser, and a driver who has only its keys."""

import contextlib
import json
import math
import os
import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from conftest import PROGRAM
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

HOSTILE = "<img src=x onerror=alert(1)>&amp;'"


@contextlib.contextmanager
def chromium():
    path = os.environ.get("HAIRPIN_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("there is no chromium on PATH, and HAIRPIN_CHROMIUM is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@contextlib.contextmanager
def visitor(browser, size=(960, 540)):
    """A profile whose pages must log nothing, open no dialog and fetch nothing from elsewhere."""
    context, faults = browser.new_context(viewport={"width": size[0], "height": size[1]}), []
    is_own = re.compile(r"file:|data:|about:|http://127\.0\.0\.1:").match
    context.on("console", lambda message: faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    context.on("request", lambda request: is_own(request.url) or faults.append(request.url))
    try:
        yield context
        assert not faults, faults
    finally:
        context.close()


@contextlib.contextmanager
def serving(*arguments, **options):
    """A server of our own on a free port: its process and its address."""
    command = [*PROGRAM, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            line = process.stderr.readline()
            assert "http://" in line, line
            yield process, re.search(r"http://\S+/", line)[0]
        finally:
            process.kill()


def column(table, name):
    """One column of a replay's table, as docs/formats.md has it."""
    series = table["columns"].get(name, {"unit": 1, "order": 1, "steps": []})
    values = np.pad(np.array(series["steps"], float), (0, table["rows"] - len(series["steps"])))
    for _ in range(series["order"]):
        values = values.cumsum()
    return series["unit"] * values


def painted(page):
    """The stage's pixels, as an array of rows."""
    script = """canvas => {
        const small = Object.assign(document.createElement("canvas"), { width: 96, height: 54 }).getContext("2d");
        small.drawImage(canvas, 0, 0, 96, 54);
        return [...small.getImageData(0, 0, 96, 54).data];
    }"""
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return np.reshape(page.locator("canvas.world").evaluate(script), (54, 96, 4))[..., :3]


def colours(picture):
    return len(np.unique(picture.reshape(-1, 3), axis=0))


class Cockpit:
    """A tab at the wheel. It overhears what the page is sent, in place of eyes."""

    def __init__(self, context, url):
        self.page, self.scene, self._frame, self._held = context.new_page(), None, None, set()
        self.page.on("websocket", lambda socket: socket.on("framereceived", self._hear))
        self.page.goto(url)
        self.until(lambda: self._frame)

    def _hear(self, text):
        if text.startswith('{"scene"'):
            self.scene, self._channels, *self._mover_channels = json.loads(text).values()
        else:
            self._frame = text

    @property
    def frame(self):
        return json.loads(self._frame)

    def car(self, seat=0):
        return dict(zip(self._channels, self.frame["cars"][seat], strict=True))

    def movers(self):
        """In a city, everyone nearby, by id."""
        (channels,) = self._mover_channels
        return {name: dict(zip(channels, values, strict=True)) for name, _, _, values in self.frame["movers"]}

    def until(self, is_done, act=None, seconds=400):
        deadline = time.monotonic() + seconds
        while not is_done():
            assert time.monotonic() < deadline, self._frame
            if act:
                act()
            self.page.wait_for_timeout(10)

    def shows(self, phase):
        expect(self.page.locator("body")).to_have_attribute("data-phase", phase)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def hold(self, *keys):
        for key in self._held - set(keys):
            self.page.keyboard.up(key)
        for key in set(keys) - self._held:
            self.page.keyboard.down(key)
        self._held = set(keys)

    def drive(self, is_done, pace=0.7):
        """Follows the centre line by arrow keys, at a share of the reference's speed, and backs off any wall."""
        road, line, length = self.scene["roads"][0], self.scene["line"], self.scene["cars"][0]["size"][0]
        x, y, s, speeds = *(column(road["sections"], axis) for axis in "xy"), column(line, "s"), column(line, "speed")
        moving = self.frame["time"]

        def act():
            nonlocal moving
            me, now = self.car(), self.frame["time"]
            ahead = round((me["distance"] + max(1.1 * me["speed"], 2 * length)) / road["step"]) % len(x)
            error = math.remainder(math.atan2(y[ahead] - me["y"], x[ahead] - me["x"]) - me["heading"], math.tau)
            soon = me["distance"] + me["speed"] * np.array([0, 0.5, 1])
            wanted = pace * np.interp(soon, s, speeds, period=road["step"] * len(x)).min()
            if (me["speed"] > 1 and me["gear"] > 0) or now > moving + 4:
                moving = now
            is_backing = now > moving + 2
            steer = ["ArrowLeft" if (error > 0) != is_backing else "ArrowRight"] * (abs(error) > 0.05)
            is_fast = is_backing or me["speed"] > 1.1 * wanted
            self.hold(*steer, *(["ArrowDown"] if is_fast else ["ArrowUp"] if me["speed"] < wanted else []))

        self.until(is_done, act)
        self.hold()
