"""The catalogue of public data sets, and their checked, cached downloads."""

import os
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd


class DataUnavailable(OSError):
    """A public file is neither in the cache nor to be had from its address."""


@cache
def _sets() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "catalogue.toml").read_text(encoding="utf-8"))


def catalogue() -> pd.DataFrame:
    """What each public set holds, its size, whom to credit, and its terms of use.

    >>> catalogue().loc["oposum", "credit"]
    'Angelidis & Lapata 2018'
    """
    table = pd.DataFrame(_sets()).T.rename_axis("dataset")
    sizes = [sum(file["bytes"] for file in entry.values()) / 1e6 for entry in table["files"]]
    return table[["chapters", "holds", "credit", "terms"]].assign(megabytes=sizes).round(1)


def cache_folder() -> Path:
    """``THESISLIB_DATA`` if it is set, else the user's cache. Files are ``<dataset>/<file>``."""
    import pooch  # late, since it is slow to import and the simulated data does without it

    return Path(os.environ.get("THESISLIB_DATA") or pooch.os_cache("thesislib")).expanduser()


def is_cached(dataset: str) -> bool:
    """Whether the cache has every file of a set.

    Examples
    --------
    >>> missing = [name for name in catalogue().index if not is_cached(name)]
    """
    return all((cache_folder() / dataset / name).exists() for name in _entry(dataset)["files"])


def download(dataset: str) -> list[Path]:
    """Fetch all the files of a set that the cache lacks, and return their paths.

    Examples
    --------
    >>> [path.name for path in download("lounges")]
    ['lounge.csv']
    """
    return [fetch(dataset, name) for name in _entry(dataset)["files"]]


def fetch(dataset: str, name: str) -> Path:
    """The path of one file, checked by SHA-256, after downloading it if need be."""
    import pooch

    entry = _entry(dataset)
    file, path = entry["files"][name], cache_folder() / dataset / name
    address = entry["base"] + file.get("path", name)
    advice = f"Get {address} some other way and save it as {path}."
    if path.exists():
        if pooch.file_hash(str(path)) != file["sha256"]:
            raise DataUnavailable(f"{path} is not the expected file. Delete it, or: {advice}")
        return path
    downloader = pooch.HTTPDownloader(progressbar=True, timeout=(5, 60))
    missing = [folder for folder in path.parents if not folder.exists()]
    try:
        pooch.retrieve(address, file["sha256"], name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:  # pooch reports a wrong checksum as a ValueError
        for folder in missing:
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()
        cause = "its checksum was wrong" if type(error) is ValueError else type(error).__name__
        raise DataUnavailable(f"Could not download {name} ({cause}). {advice}") from error
    return path


def _entry(dataset: str) -> dict[str, Any]:
    if dataset not in _sets():
        raise ValueError(f"No data set is called {dataset!r}. There are: {', '.join(_sets())}.")
    return _sets()[dataset]
