"""Times the way from a pointer move to the new heat map, while four chains walk.

The clock starts at the event's time stamp. It stops when the page has drawn the map, which it
shows by relabelling it, and again after the browser's next frame.
"""

import math
import os
import statistics

from harness import Tab, chromium, explorer

MOVES = 200
STOPWATCH = """() => {
    let moved;
    addEventListener("pointerrawupdate", (event) => (moved = event.timeStamp), true);
    new MutationObserver(() => {
        const drawn = performance.now() - moved;
        // A task that is queued during a frame runs once that frame has been painted.
        requestAnimationFrame(() => setTimeout(() => stop([drawn, performance.now() - moved])));
    }).observe(document.getElementById("heat"), { attributeFilter: ["aria-label"] });
    let stop;
    window.arm = () => void (window.lap = new Promise((resolve) => (stop = resolve)));
}"""


def laps(tab: Tab) -> list[list[float]]:
    page, (x, y) = tab.page, tab.centre_of_point(11)
    tab.press("Play")
    page.evaluate(STOPWATCH)
    page.mouse.move(x, y)
    page.mouse.down()
    times = []
    for move in range(1, MOVES + 1):
        page.evaluate("arm()")
        page.mouse.move(x - 40 * math.sin(move / 10), y + 90 * (1 - math.cos(move / 10)))
        times.append(page.evaluate("lap"))
    return times


def main() -> None:
    with explorer() as address, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 860})
        columns = zip(*laps(Tab(page, address)), strict=True)
    print(f"Load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores\n")
    print("| From the pointer move to | Least, ms | Median, ms | 95th percentile, ms |")
    print("|---|---|---|---|")
    for name, times in zip(["the map drawn", "the frame painted"], columns, strict=True):
        cuts = statistics.quantiles(times, n=20)
        print(f"| {name} | {min(times):.1f} | {cuts[9]:.1f} | {cuts[18]:.1f} |")


if __name__ == "__main__":
    main()
