"""Time the editor in a real browser."""

import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import expect, sync_playwright
from tables import Table, at_most, ms

import pondera

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from browsing import Server, User, centre, launch_chromium

SMOOTH = 33  # ms a frame
FINDINGS = {"alarm": 100, "pigs": 500}  # the goal, in ms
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
    """Give a user of the editor on this file, and the seconds that its page took to open."""
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, file)
        user = User(browser.new_page(viewport={"width": 1366, "height": 768}))
        try:
            start = time.perf_counter()
            user.visit(server)
            user.page.locator("#canvas .pd-node").first.wait_for()
            yield user, time.perf_counter() - start
        finally:
            user.page.close()
            server.kill()


def findings(user, model):
    """Return the seconds that each of some ten findings takes."""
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
    return times


def mean_frame(user, act):
    user.page.evaluate("frames_.length = 0")
    act()
    return np.diff(user.page.evaluate("frames_")).mean() / 1e3


def gestures(user, model):
    def drag(start, button):
        user.page.mouse.move(*start)
        user.page.mouse.down(button=button)
        user.page.mouse.move(start[0] + 200, start[1] + 100, steps=40)
        user.page.mouse.up(button=button)

    user.page.evaluate(_FRAMES)
    panning = mean_frame(user, lambda: drag((300, 300), "middle"))
    name = next(iter(model.nodes))
    user.page.evaluate("name => pondera.reveal(name)", name)
    dragging = mean_frame(user, lambda: drag(centre(user.title(name)), "left"))
    return {"panning all of `munin`": panning, "dragging one of its nodes": dragging}


def large_table(browser, file):
    """Return the seconds to open a table of 10,000 cells, to scroll it a frame, and to apply it."""
    model = pondera.Model()
    for name in "ABC":
        model.add_chance(name, dict.fromkeys("0123456789", 0.1))
    model.add_chance("D", list("0123456789"), parents=list("ABC"), table=np.full((10,) * 4, 0.1))
    pondera.save(model, file)
    with editing(browser, file) as (user, _):
        start = time.perf_counter()
        user.open("D")
        user.cell(0, 0).hover()
        opening = time.perf_counter() - start
        user.page.evaluate(_FRAMES)
        frame = mean_frame(user, lambda: [user.page.mouse.wheel(0, 200) for _ in range(30)])
        start = time.perf_counter()
        user.press("Apply")
        expect(user.dialog).to_have_count(0)
        return opening, frame, time.perf_counter() - start


def editor(run):
    """The editor.

    Headless Chromium at 1366x768. A finding is timed from the release of the mouse button to the
    frame after the bars have changed, and its target is judged by the median. The screen's own rate
    is 60 frames a second, and a gesture counts as smooth at half of that.
    """
    table, frames = Table("job", "ms"), {}
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        for network in run.networks(*FINDINGS, "munin"):
            name, model = f"`{network.name}`", network.model
            with editing(browser, network.packed) as (user, opening):
                table.add(f"{name}, {len(model):,} nodes: the page opens", ms(opening))
                if network.name not in FINDINGS:
                    frames |= gestures(user, model)
                    continue
                seconds = findings(user, model)
            table.add(f"a finding on {name}, the median of {len(seconds)}", ms(median(seconds)))
            table.add("the slowest of them", ms(max(seconds)))
            work, goal = f"the editor: a finding on {name}", FINDINGS[network.name]
            yield at_most(work, {name: ms(median(seconds))}, goal, " ms")
        opening, scrolling, applying = large_table(browser, run.scratch / "table.toml")
        version = browser.version
    table.add("a table of 10,000 cells opens", ms(opening))
    table.add("applying it", ms(applying))
    frames["scrolling the table"] = scrolling
    frames = {job: ms(frame) for job, frame in frames.items()}
    for job, frame in frames.items():
        table.add(f"a frame while {job}", frame)
    yield table
    yield f"The browser is Chromium {version}."
    yield at_most("the editor: panning, dragging and scrolling", frames, SMOOTH, " ms", "a frame")
