import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """Other people's norms, graphs and logs, which are kept beside the checkout and not in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party data in ../shared/data is not present")
    return folder


@pytest.fixture(scope="session")
def program():
    """Find the first of some programs, or skip. CI sets the variable, so that a skip cannot hide there."""

    def find(*names):
        if path := next(filter(None, map(shutil.which, names)), None):
            return path
        give_up = pytest.fail if os.environ.get("FMIE_REQUIRE_BROWSER") else pytest.skip
        give_up(f"{names[0]} is not on PATH")

    return find


@pytest.fixture(scope="module")
def browser(program):
    """Headless Chromium."""
    from playwright.sync_api import sync_playwright

    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)


def pytest_make_parametrize_id(val, argname):
    """Parallel workers must agree on the tests' names, and a compressed file's bytes hold the time."""
    return argname if isinstance(val, bytes) else None
