"""Time the workspace in Chromium, with a simulated annotator who knows each image's true tags.

It submits for real, so give it a project that can be thrown away. The open images must have rows
in LABELS.csv.

    python benchmarks/workspace.py http://127.0.0.1:8000 SLUG USERNAME PASSWORD LABELS.csv
"""

import argparse
import asyncio
import csv
import shutil
import statistics
import threading
from pathlib import Path
from urllib.parse import urlsplit

from answers import session_cookie
from playwright.sync_api import Browser, Page, sync_playwright

CODES = [f"Key{key}" for key in "QWERTASDFGZXCVB"] + [f"Digit{key}" for key in "12345"]

# A frame's work is done when a message posted from its animation callback arrives.
PROBE = """
window.times = {submit: [], answer: [], script: []};
const painted = (then) => requestAnimationFrame(() => {
  const channel = new MessageChannel();
  channel.port1.onmessage = then;
  channel.port2.postMessage(0);
});
addEventListener("keydown", (event) => {
  if (event.target.matches?.("input") || document.querySelector("dialog[open]")) return;
  const started = performance.now();
  const path = document.getElementById("path"), before = path.textContent;
  const done = (list) => painted(() => list.push(performance.now() - started));
  if (event.key === "Enter") {
    const watch = new MutationObserver(() => {
      if (path.textContent === before) return;
      watch.disconnect();
      done(times.submit);
    });
    watch.observe(path, {childList: true});
  } else if (event.key !== "/") {
    done(times.answer);
    addEventListener("keydown", () => times.script.push(performance.now() - started), {once: true});
  }
}, true);
new PerformanceObserver((list) => {
  for (const entry of list.getEntries()) {
    if (/display/.test(entry.url)) window.firstImage ??= entry.startTime;
  }
}).observe({type: "largest-contentful-paint", buffered: true});
"""
READY = """previous => document.getElementById("path").textContent !== previous
  && !document.querySelector(".cells [aria-disabled=true], [data-state=waiting]")"""
SAVED = "() => document.getElementById('saving').textContent === 'Saved'"


def delaying_proxy(port: int, round_trip_s: float) -> int:
    """Start a loopback proxy that holds every packet back, and return its port."""
    loop = asyncio.new_event_loop()

    async def forward(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while data := await reader.read(65536):
            loop.call_later(round_trip_s / 2, writer.write, data)
        loop.call_later(round_trip_s, writer.close)

    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(
            forward(reader, far_writer), forward(far_reader, writer), return_exceptions=True
        )

    server = loop.run_until_complete(asyncio.start_server(connect, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return server.sockets[0].getsockname()[1]


def visit(browser: Browser, url: str, cookie: str) -> Page:
    """A new browser profile, so with a cold cache."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    name, value = cookie.split("=")
    context.add_cookies([{"name": name, "value": value, "domain": "127.0.0.1", "path": "/"}])
    page = context.new_page()
    page.add_init_script(PROBE)
    page.goto(url)
    page.wait_for_function("() => window.firstImage")
    page.get_by_role("button", name="Start tagging").click()
    page.wait_for_function(READY, arg="")
    return page


def tag_image(page: Page, truth: dict[str, set[str]]) -> int:
    """Use the board where it has a true tag, and else the search. Return the keys pressed."""
    path, keys = page.inner_text("#path"), 0

    def press(key: str) -> None:
        nonlocal keys
        page.keyboard.press(key)
        keys += 1

    wanted = set(truth[path])
    while wanted:
        cells = page.locator("#suggestions li, #newcomers li").evaluate_all(
            "all => all.map(cell => cell.dataset.tag)"
        )
        board = dict(zip(cells[5:] + cells[:5], CODES, strict=True))
        if offered := [tag for tag in board if tag in wanted]:
            press(board[tag := offered[0]])
        else:
            press("/")
            for letter in (tag := min(wanted)):
                press(letter)
                if (
                    page.locator("#match-0").evaluate("match => match.firstChild.textContent")
                    == tag
                ):
                    break
            press("Enter")
            page.wait_for_timeout(200)
        wanted -= set(page.locator("#yes .name").all_inner_texts())
        page.wait_for_function(READY, arg="")
    press("Enter")
    page.wait_for_function(READY, arg=path)
    return keys


def report(name: str, values: list[float]) -> None:
    cuts = statistics.quantiles(values, n=20)
    print(f"{name}: median {cuts[9]:.1f} ms, 95th percentile {cuts[18]:.1f} ms", flush=True)


def memory(page: Page) -> str:
    session = page.context.new_cdp_session(page)
    session.send("HeapProfiler.collectGarbage")
    heap, nodes = (
        session.send("Runtime.getHeapUsage")["usedSize"],
        session.send("Memory.getDOMCounters")["nodes"],
    )
    return f"{heap / 1e6:.1f} MB of heap, {nodes} nodes"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("url", "slug", "username", "password"):
        parser.add_argument(name)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--images", type=int, default=100, help="to tag")
    parser.add_argument("--delayed", type=int, default=20, help="to tag with 150 ms of delay")
    parser.add_argument("--soak", type=int, default=0, help="to go through while watching memory")
    arguments = parser.parse_args()
    with arguments.labels.open(newline="", encoding="utf-8") as file:
        truth = {row["file"]: set(row["tags"].split("|")) - {""} for row in csv.DictReader(file)}
    cookie = session_cookie(arguments.url, arguments.username, arguments.password)
    port, path = urlsplit(arguments.url).port or 80, f"/projects/{arguments.slug}/"
    delayed_port = delaying_proxy(port, 0.15)  # before Playwright starts its own event loop

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first = []
        for _ in range(7):
            page = visit(browser, arguments.url + path, cookie)
            first.append(page.evaluate("window.firstImage"))
            sizes = page.evaluate(
                "performance.getEntriesByType('resource')"
                ".filter(e => e.name.endsWith('.js')).map(e => e.decodedBodySize)"
            )
            page.context.close()
        print(f"First image, cold cache: median {statistics.median(first):.0f} ms")
        print(f"JavaScript, uncompressed: {sum(sizes) / 1000:.0f} KB", flush=True)

        keys = []
        for via, count, label in [
            (port, arguments.images, ""),
            (delayed_port, arguments.delayed, ", 150 ms of delay"),
        ]:
            if count:
                page = visit(browser, f"http://127.0.0.1:{via}{path}", cookie)
                keys += [tag_image(page, truth) for _ in range(count)]
                times = page.evaluate("window.times")
                report(f"Submit to next image painted{label}", times["submit"])
                report(f"Key to answer painted{label}", times["answer"])
                report(f"Key to page changed{label}", times["script"])
                page.wait_for_function(SAVED)
                page.context.close()
        if keys:
            print(
                f"Keys an image: {statistics.mean(keys):.2f} on average over {len(keys)}",
                flush=True,
            )

        page = visit(browser, arguments.url + path, cookie)
        for done in range(1, arguments.soak + 1):
            shown = page.inner_text("#path")
            page.keyboard.press("KeyQ")
            page.keyboard.press("Enter")
            page.wait_for_function(READY, arg=shown)
            if done % max(arguments.soak // 5, 1) == 0:
                print(f"After {done} images: {memory(page)}", flush=True)


if __name__ == "__main__":
    main()
