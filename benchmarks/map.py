"""How quickly a map of 30,000 stops opens and pans: python -m benchmarks.map

Without a graphics card, Chromium draws on the processor, which then limits the frames a second.
The script's own time for each frame is what remains on a machine that has one.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from playwright.sync_api import Browser, sync_playwright

from benchmarks.harness import DATA, HDBGEO, command, markdown

STOPS, TRIPS, ROUNDS = 30_000, 400_000, 3
RUNS = {
    "`stops`": ["stops", "--name", "start_name"],
    "`stops --map-points`": ["stops", "--name", "start_name", "--map-points"],
    "`cluster`": ["cluster", "--lat", "start_lat", "--lon", "start_lon"],
}
# Seconds from the start of loading until the stops are drawn.
_OPEN = """async () => {
  while (!(window.stopMap?.getLayer("stops") && stopMap.loaded())) {
    await new Promise(requestAnimationFrame);
  }
  return performance.now() / 1000;
}"""
# Frames a second, and the median milliseconds that the map's script takes for one.
_PAN = """async (zoom) => {
  stopMap.jumpTo({ zoom: zoom ?? stopMap.getZoom() });
  await stopMap.once("idle");
  const [times, plain] = [[], window.requestAnimationFrame];
  window.requestAnimationFrame = (draw) => plain((now) => {
    const start = performance.now();
    draw(now);
    times.push(performance.now() - start);
  });
  stopMap.panBy([300, 100], { duration: 2000, easing: (share) => share });
  await stopMap.once("moveend");
  window.requestAnimationFrame = plain;
  return [times.length / 2, times.sort((a, b) => a - b)[times.length >> 1]];
}"""


def write_trips(path: Path) -> None:
    """Stops lie about 200 m apart, and each has at least 6 starts."""
    rng = np.random.default_rng(0)
    places = np.column_stack(np.divmod(np.arange(STOPS), 200)) + rng.uniform(0, 0.5, (STOPS, 2))
    share = rng.pareto(2, STOPS)
    drawn = rng.choice(STOPS, TRIPS - 6 * STOPS, p=share / share.sum())
    start = np.append(np.repeat(np.arange(STOPS), 6), drawn)
    columns: dict[str, Any] = {"start_name": np.char.add("Street ", start.astype(str))}
    for end, stop in ("start", start), ("end", (start + rng.integers(1, 6, TRIPS)) % STOPS):
        north, east = (places[stop] * 200 + rng.normal(0, 2, (TRIPS, 2))).T
        columns[f"{end}_lat"], columns[f"{end}_lon"] = 47 + north / 111_195, 8 + east / 75_800
        columns[f"{end}_time"] = rng.integers(1_772_409_600, 1_773_014_400, TRIPS).astype("M8[s]")
    pandas.DataFrame(columns).to_parquet(path)


def visit(browser: Browser, path: Path) -> dict[str, Any]:
    page = browser.new_page(viewport={"width": 1280, "height": 760})
    page.goto(path.as_uri())
    row = {"opens (s)": page.evaluate(_OPEN), "stops": page.inner_text("#summary b").split()[0]}
    for name, zoom in ("all in sight", None), ("streets", 15):
        frames, script = page.evaluate(_PAN, zoom)
        row |= {f"{name}: frames a second": frames, f"{name}: script (ms a frame)": script}
    page.close()
    return row


def rows(browser: Browser, trips: Path) -> Iterator[dict[str, Any]]:
    path = trips.parent / "out" / "map.html"
    for name, (job, *options) in RUNS.items():
        command(*HDBGEO, job, trips, *options, "--map", path)
        best = min((visit(browser, path) for _ in range(ROUNDS)), key=lambda r: r["opens (s)"])
        yield {"map of": name, "MB": path.stat().st_size / 1e6, **best}


def main() -> None:
    DATA.mkdir(parents=True, exist_ok=True)
    trips = DATA.resolve() / "map_trips.parquet"
    write_trips(trips)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--enable-unsafe-swiftshader"]
        )
        markdown("A map of 30,000 stops", rows(browser, trips))


if __name__ == "__main__":
    main()
