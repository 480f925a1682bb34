"""Skips what needs the public data sets, and runs the API's examples as a reader would."""

import os
from importlib import import_module

import matplotlib
import numpy as np
import pandas as pd
import pytest

from thesislib.datasets import catalogue, is_cached

matplotlib.use("agg")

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
        needs_data = "real_data" in item.path.parts
        if isinstance(item, pytest.DoctestItem):
            needs_data = item.name.rpartition(".")[2].startswith(("load_", "download"))
            give_only_the_pages_names(item.dtest)
        if needs_data and not HAVE_DATA:
            item.add_marker(pytest.mark.skip(reason=REASON))


def give_only_the_pages_names(example):
    """A public example may not lean on its file's imports, which a reader does not have."""
    _, page, *rest = example.name.split(".")
    package = import_module(f"thesislib.{page}")
    names = getattr(package, "__all__", [])
    if set(rest) & set(names):
        example.globs = {"np": np, "pd": pd} | {name: getattr(package, name) for name in names}
