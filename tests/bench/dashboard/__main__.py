"""How soon the dashboard paints once it has its data, and whether it then scrolls smoothly.

The server and Chromium are real. The cluster's answers are canned, so it needs no cluster.
"""

import asyncio
import os
import platform
import socket
import statistics
import threading
import time
from contextlib import contextmanager

from aiohttp import web

from rota.cli.dashboard.cluster.mirror import Mirror
from rota.cli.dashboard.guard import Guard
from rota.cli.dashboard.server import application
from tests.browser import chromium
from tests.unit.cli.dashboard.canned import Canned
from tests.unit.cli.objects import attempt, failure, job, run

ROUNDS = 5
LINE = b"2026-03-01T12:00:00Z \x1b[32mINFO\x1b[0m exported a batch of 5000 rows to the warehouse\n"
LAST = "the last line"

# Notes when the frame after each selector's first match has been painted.
WATCH = """window.painted = {};
new MutationObserver(() => {
  const shows = (selector, text) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text));
  const seen = { rows: shows(".row, .lane, .log-row", ""), end: shows(".log-row", "LAST") };
  for (const name in seen) if (seen[name]) painted[name] ??= new Promise((resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))));
}).observe(document, { childList: true, subtree: true });""".replace("LAST", LAST)
TIMES = """async ([name, route]) => {
  const fetched = performance.getEntriesByType("resource").find((e) => e.name.includes(route));
  return [fetched.responseEnd - fetched.startTime, (await painted[name]) - fetched.responseEnd];
}"""
SCROLL = """async () => {
  const [list, frames] = [document.querySelector(".windowed"), []];
  list.scrollTop = 0;
  for (let last; frames.length < 120; list.scrollTop += 60) {
    const now = await new Promise(requestAnimationFrame);
    if (last) frames.push(now - last);
    last = now;
  }
  return frames.sort((a, b) => a - b)[Math.floor(0.95 * frames.length)];
}"""


@contextmanager
def serving(canned):
    listener = socket.create_server(("127.0.0.1", 0))
    guard, loop = Guard(listener.getsockname()[1], "token"), asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def wait_for(work):
        asyncio.run_coroutine_threadsafe(work, loop).result()

    with Mirror(canned.cluster) as mirror:
        runner = web.AppRunner(application(guard, canned.cluster, mirror))
        wait_for(runner.setup())
        wait_for(web.SockSite(runner, listener).start())
        mirror.snapshot()
        yield guard.url
        wait_for(runner.cleanup())
    loop.call_soon_threadsafe(loop.stop)


def measure(browser, title, url, path, route, is_log=False):
    rounds = []
    for _ in range(ROUNDS):
        time.sleep(1)  # The server remembers an overview for this long.
        with browser.new_context(viewport={"width": 1280, "height": 760}) as context:
            page = context.new_page()
            page.add_init_script(WATCH)
            page.goto(url.replace("/#", f"{path}#"))
            done = page.get_by_text("End of the log") if is_log else page.locator(".row, .lane")
            done.first.wait_for(timeout=120_000)
            if is_log:
                page.get_by_text(LAST).wait_for()
            figures = page.evaluate(TIMES, ["end" if is_log else "rows", route])
            figures.append(page.evaluate(SCROLL))
            if is_log:
                began = time.perf_counter()
                page.get_by_role("searchbox").fill(LAST)
                page.get_by_text("1 of 1", exact=True).wait_for()
                figures.append(1000 * (time.perf_counter() - began))
            rounds.append(figures)
    medians = (f"{statistics.median(each):>10.0f}" for each in zip(*rounds, strict=True))
    print(f"{title:<24}{''.join(medians)}", flush=True)


def crowd(count):
    """Each Job has three runs, and one in fifty is failing."""
    jobs, runs = [], []
    for number in range(count):
        where, name = {"namespace": f"team-{number % 100}"}, f"job-{number}"
        health = {} if number % 50 else {"conditions": failure()}
        jobs.append(job(name, {"schedule": "H * * * *"}, **where, **health))
        runs += [
            run("Succeeded", name=f"{name}-{n}", of=name, attempts=[attempt(60 * n)], **where)
            for n in range(3)
        ]
    return Canned(jobs=jobs, invocations=runs)


def with_log(mebibytes):
    canned = Canned(jobs=[job()], invocations=[run("Succeeded", attempts=[attempt(1)])])
    chunks = [LINE * ((1 << 16) // len(LINE) + 1)] * (16 * mebibytes)
    canned.streams["log"] = [[*chunks, LAST.encode()]] * ROUNDS
    return canned


print(f"{platform.machine()}, {os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")
print(f"Medians of {ROUNDS}, in ms. `frame` is the 95th percentile while scrolling.")
print(f"{'':<24}{'fetch':>10}{'paint':>10}{'frame':>10}{'search':>10}")
with chromium() as browser:
    for count in (100, 10_000):
        with serving(crowd(count)) as url:
            measure(browser, f"Overview, {count:,} Jobs", url, "/", "/api/overview")
            measure(browser, f"Timeline, {count:,} Jobs", url, "/timeline", "/api/overview")
    for size in (1, 100):
        with serving(with_log(size)) as url:
            path = "/ns/shop/jobs/report/runs/report-1"
            measure(browser, f"Log, {size} MiB", url, path, "/log?", is_log=True)
