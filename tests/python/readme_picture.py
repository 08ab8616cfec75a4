"""Draws the README's picture with the HTML viewer: python tests/python/readme_picture.py FILE"""

import io
import sys
import tempfile
from pathlib import Path

from browsing import chromium, eventually, tab
from c_library import run
from PIL import Image

from ukemi.view import Page

HEIGHT = 400  # px
GAP = 8  # px
QUADRUPED = ["-m", "ukemi", "run", "examples/quadruped.xml", "--height=0.3", "--quiet"]
# The arguments of a Python command that records, the settings of its page, and a width.
PANELS = [
    (QUADRUPED, "time=0.5&forces=1&follow=all bodies&zoom=1.55", 560),
    (["examples/mechanics/tippe_top.py"], "time=1.6&follow=top&zoom=1.8&elevation=18", 400),
    (["examples/mechanics/astronaut.py"], "time=0.7&follow=all bodies&zoom=1.8&azimuth=-40", 400),
]


def panel(browser, folder, command, settings, width):
    run(sys.executable, *command, "--record", folder / "run.ukr")
    Page.from_recording(folder / "run.ukr").save(folder / "run.html")
    with tab(browser, f"{(folder / 'run.html').as_uri()}#{settings}", width, HEIGHT, 2) as page:
        page.add_style_tag(content="footer, #notes, #strongest { display: none }")
        eventually(lambda: page.locator("#time").text_content())
        return Image.open(io.BytesIO(page.screenshot())).resize((width, HEIGHT), Image.LANCZOS)


def main(path):
    picture = Image.new("RGB", (sum(width + GAP for *_, width in PANELS) - GAP, HEIGHT), "white")
    left = 0
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        for each in PANELS:
            image = panel(browser, Path(folder), *each)
            picture.paste(image, (left, 0))
            left += image.width + GAP
    picture.save(path, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
