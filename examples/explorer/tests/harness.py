"""Starts the explorer and a headless Chromium, and works the page as a user would.

`EXPLORER` names the built example; `CHROMIUM` names the browser, unless it is on the `PATH`.
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, sync_playwright

# Generous, as a busy machine may starve the browser for a while.
PATIENCE_MS = 60_000
NUMBER = r"-?\d+(?:\.\d+)?"


@contextmanager
def explorer() -> Iterator[str]:
    """Runs the explorer on a free port, and gives its address."""
    with subprocess.Popen([os.environ["EXPLORER"]], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield re.findall(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if path is None:
        sys.exit("install Chromium, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


def numbers(text: str) -> list[float]:
    plain = re.sub(r"(?<=\d),(?=\d)", "", text).replace("−", "-")
    return [float(number) for number in re.findall(NUMBER, plain)]


class Tab:
    """An open page. It is paused at first, so that a test sees the same draws on every run."""

    def __init__(self, page: Page, address: str) -> None:
        self.page = page
        self.errors: list[str] = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.goto(address)
        self.press("Pause")
        self.press("Reset")
        self.settle()

    def press(self, button: str) -> None:
        self.page.get_by_role("button", name=button, exact=True).click()

    def choose(self, *options: str) -> None:
        for option in options:
            self.page.get_by_role("radio", name=option, exact=True).check()

    def slide(self, slider: str, percent: int) -> None:
        self.page.locator(f"#{slider}").fill(str(percent))

    def read(self, selector: str) -> list[float]:
        return numbers(" ".join(self.page.locator(selector).all_inner_texts()))

    def value(self, name: str) -> float:
        return self.read(f"#{name}")[0]

    def draws(self) -> int:
        return int(([0.0] + self.read("#judged"))[-1])

    def points(self) -> list[list[float]]:
        buttons = self.page.locator("#points button").all()
        return [numbers(button.get_attribute("aria-label") or "")[1:] for button in buttons]

    def centre_of_point(self, index: int) -> tuple[float, float]:
        button = self.page.locator("#points button").nth(index)
        button.scroll_into_view_if_needed()
        box = button.bounding_box()
        assert box is not None
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def peak(self) -> list[float]:
        return numbers(self.page.locator("#heat").get_attribute("aria-label") or "")

    def settle(self) -> None:
        """Waits until the page shows the latest change."""
        self.page.wait_for_selector("#heat[aria-busy=false]")

    def step(self, count: int) -> None:
        """Presses Step `count` times, and waits for those draws."""
        self.settle()
        goal = self.draws() + count
        self.page.locator("#step").evaluate(
            "(button, count) => { while (count--) button.click(); }", count
        )
        self.page.locator("#judged", has_text=f"'s {goal:,} draws").wait_for()
