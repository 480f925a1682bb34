"""Tests and notebooks that read the public data sets are skipped where those are not at hand."""

import os

import pytest

from thesislib.datasets import catalogue, is_cached

# Where THESISLIB_DATA is set, nothing is skipped, so a missing file is a failure.
HAVE_DATA = bool(os.environ.get("THESISLIB_DATA")) or all(map(is_cached, catalogue().index))
REASON = "needs the public data sets: run `thesislib datasets --download all`"


@pytest.fixture
def public_data():
    if not HAVE_DATA:
        pytest.skip(REASON)


def pytest_ignore_collect(collection_path):
    return collection_path.name == "__main__.py" or None


def pytest_collection_modifyitems(items):
    for item in items:
        if "real_data" in item.path.parts and not HAVE_DATA:
            item.add_marker(pytest.mark.skip(reason=REASON))
