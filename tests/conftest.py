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


def pytest_make_parametrize_id(val, argname):
    """Parallel workers must agree on the tests' names, and a compressed file's bytes hold the time."""
    return argname if isinstance(val, bytes) else None
