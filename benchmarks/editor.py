"""Time the editor in a real browser. Needs the `dev` extra, and no peer."""

import argparse
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import expect, sync_playwright

import pondera

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from browsing import Server, User, centre, launch_chromium

# From the release of the button to the first frame after the node's own card has changed.
_WATCH = """(name) => { window.took = new Promise((done) => {
  let start;
  addEventListener("pointerup", (event) => (start = event.timeStamp), { once: true });
  const card = () => document.querySelector(`[data-node="${name}"]`), before = card();
  const look = () => card() === before ? requestAnimationFrame(look)
    : requestAnimationFrame(() => done(performance.now() - start));
  look();
}); }"""
_FRAMES = """() => { window.frames_ = []; const tick = (now) => {
  frames_.push(now); requestAnimationFrame(tick); }; requestAnimationFrame(tick); }"""


@contextmanager
def editing(browser, file):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, file)
        user = User(browser.new_page(viewport={"width": 1366, "height": 768}))
        try:
            start = time.perf_counter()
            user.visit(server)
            user.page.locator("#canvas .pd-node").first.wait_for()
            report(f"{file.name}: the page opens", time.perf_counter() - start)
            yield user
        finally:
            user.page.close()
            server.kill()


def report(job, seconds):
    print(f"| {job} | {1e3 * seconds:,.0f} |", flush=True)


def findings(user, file):
    model = pondera.load(file)
    case = pondera.sample(model, 1, seed=1).row(0, named=True)
    user.press("Query")
    user.page.locator("#canvas .pd-state").first.wait_for()
    times = []
    for name in list(case)[:: len(case) // 9]:
        user.page.evaluate("name => pondera.reveal(name)", name)
        user.page.evaluate(_WATCH, name)
        row = user.node(name).locator(".pd-state").nth(model[name].index(case[name]))
        user.page.mouse.click(*centre(row), delay=80)
        times.append(user.page.evaluate("took") / 1e3)
        time.sleep(0.5)
    report(f"{file.name}: a finding, median of {len(times)}", median(times))
    report(f"{file.name}: the slowest of them", max(times))


def frames(user, job, act):
    user.page.evaluate("frames_.length = 0")
    act()
    report(f"{job}, mean frame", np.diff(user.page.evaluate("frames_")).mean() / 1e3)


def gestures(user, file):
    def drag(start, button):
        user.page.mouse.move(*start)
        user.page.mouse.down(button=button)
        user.page.mouse.move(start[0] + 200, start[1] + 100, steps=40)
        user.page.mouse.up(button=button)

    user.page.evaluate(_FRAMES)
    frames(user, f"{file.name}: panning all of it", lambda: drag((300, 300), "middle"))
    name = next(iter(pondera.load(file).nodes))
    user.page.evaluate("name => pondera.reveal(name)", name)
    frames(user, f"{file.name}: dragging a node", lambda: drag(centre(user.title(name)), "left"))


def large_table(browser, file):
    model = pondera.Model()
    for name in "ABC":
        model.add_chance(name, dict.fromkeys("0123456789", 0.1))
    model.add_chance("D", list("0123456789"), parents=list("ABC"), table=np.full((10,) * 4, 0.1))
    pondera.save(model, file)
    with editing(browser, file) as user:
        start = time.perf_counter()
        user.open("D")
        user.cell(0, 0).hover()
        report("10,000 cells: the table opens", time.perf_counter() - start)
        user.page.evaluate(_FRAMES)
        frames(user, "scrolling it", lambda: [user.page.mouse.wheel(0, 200) for _ in range(30)])
        start = time.perf_counter()
        user.press("Apply")
        expect(user.dialog).to_have_count(0)
        report("applying it", time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds bif/*.bif.gz")
    networks = parser.parse_args().corpus.resolve() / "bif"
    print("| job | ms |\n| --- | ---: |")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = launch_chromium(playwright)
        for name, job in ("alarm", findings), ("pigs", findings), ("munin", gestures):
            with editing(browser, file := networks / f"{name}.bif.gz") as user:
                job(user, file)
        large_table(browser, Path(scratch, "table.toml"))


if __name__ == "__main__":
    main()
