"""Drives the system's Chromium, headless, and reads what it draws."""

import contextlib
import io
import shutil
import time
from urllib.parse import urlsplit

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

PATIENCE = 60  # s: headless WebGL runs on the processor, perhaps a busy one.
# viser 1.1 logs this when a drag begins, and the drag works all the same.
HARMLESS = "Unable to preventDefault inside passive event listener invocation."


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "Chromium is not installed; scripts/test installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        )
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def tab(browser, url, width=720, height=480, scale=1):
    """Fails at the end if the page logged an error, opened a dialog or asked another host."""
    faults = []

    def is_elsewhere(address):
        parts = urlsplit(address)
        return parts.scheme not in ("data", "blob") and parts.netloc != urlsplit(url).netloc

    def refuse(route):
        faults.append(f"request: {route.request.url}")
        route.abort()

    size = {"width": width, "height": height}
    with contextlib.closing(browser.new_page(viewport=size, device_scale_factor=scale)) as page:
        page.set_default_timeout(1000 * PATIENCE)
        page.route(is_elsewhere, refuse)
        page.on("websocket", lambda socket: is_elsewhere(socket.url) and faults.append(socket.url))
        page.on("console", lambda line: is_error(line) and faults.append(line.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(url)
        try:
            yield page
        finally:
            assert not faults, faults


def is_error(line):
    """Chromium logs a misuse of WebGL as a mere warning."""
    if line.text == HARMLESS:
        return False
    return line.type == "error" or "INVALID_" in line.text


def picture(element):
    """A screenshot of a page or an element, as rows of RGB."""
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB")).astype(int)


def patch(pixels, colour):
    """The (x, y) of each pixel that is clearly "red", "green" or "blue"."""
    channel = ["red", "green", "blue"].index(colour)
    lead = pixels[..., channel] - np.delete(pixels, channel, axis=-1).max(axis=-1)
    return np.argwhere(lead > 40)[:, ::-1]


def eventually(condition):
    """Waits until the function gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result
