import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.viewer import SHOP, WAIT_SECONDS, Viewer, launch

expect.set_options(timeout=WAIT_SECONDS * 1000)


# Not for the session: while Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, launch(playwright) as chromium:
        yield chromium


@pytest.fixture
def service(service):
    """Paused at the start of SHOP."""
    service.http.put("/api/scenario", json=SHOP).raise_for_status()
    return service


@pytest.fixture
def view(browser, service):
    """The page. The test fails if it logs an error or asks anyone but the service."""
    with Viewer(browser, service.url) as viewer:
        viewer.expect_time("0:00.0")
        yield viewer
        assert viewer.errors == []
        assert viewer.origins == {service.url}
