"""Settings and fixtures for every test."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# No deadline or health check on speed: the first example of a test may compile kernels.
settings.register_profile(
    "fastroc",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("fastroc")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets, which lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real data sets are not at ../shared/data")
    return folder
