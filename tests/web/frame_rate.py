"""Measures the page's frame rate on a busy cluster: python -m tests.web.frame_rate"""

import json
from statistics import quantiles

from playwright.sync_api import sync_playwright

from tests.serving import serving
from tests.web.viewer import Viewer, launch

SECONDS = 20
BUSY = {
    "cluster": {"brokers": 10},
    "topics": {"orders": {"partitions": 60, "replication_factor": 3}},
    "producers": {"app": {"topics": ["orders"], "rate": 1000, "keys": 1000}},
    "consumers": {"billing": {"topics": ["orders"], "instances": 6}},
}
FRAME_TIMES = """async (seconds) => {
  const times = [await new Promise(requestAnimationFrame)];
  while (times.at(-1) - times[0] < seconds * 1000) {
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]);
}"""


def main():
    with serving("--paused") as service, sync_playwright() as driver, launch(driver) as browser:
        service.http.put("/api/scenario", json=BUSY).raise_for_status()
        service.advance("8s")
        with Viewer(browser, service.url, watch_canvases=False) as view:
            view.click("Play")
            view.page.evaluate(FRAME_TIMES, 3)  # To warm up.
            started = service.get("/api/clock")["time"]
            frames = view.page.evaluate(FRAME_TIMES, SECONDS)
            simulated = service.get("/api/clock")["time"] - started
    figures = {
        "frames_per_second": 1000 * len(frames) / sum(frames),
        "p95_frame_ms": quantiles(frames, n=20)[-1],
        "longest_frame_ms": max(frames),
        "simulation_speed": 1000 * simulated / sum(frames),
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
