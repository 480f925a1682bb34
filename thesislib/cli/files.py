"""A verb's input tables, and where its results go."""

import logging
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from thesislib.storage import load, replacing, save
from thesislib.tables import as_csv, check_output, read_table, write_table
from thesislib.tables.reading import ALIASES, key

log = logging.getLogger("thesislib")
_DESTINATIONS = ("output", "report", "save")
_WRITER = {"id", "user", "review", "author", *ALIASES["user"].split(), *ALIASES["review"].split()}
_IDS = ("user", "item", "related", "review", "aspect")


class Result(NamedTuple):
    """What a verb made: a table, a way to make its report's page, and a model to save."""

    table: pd.DataFrame
    report: Callable[[], str] | None = None
    model: Any = None


def read(
    path: Path, options: Namespace, required: Sequence[str], optional: Sequence[str] = ()
) -> pd.DataFrame:
    """One input table, in which no required id is blank."""
    table = read_table(
        path, required, optional, dict(options.column), options.encoding, options.sheet
    )
    for name in set(required) & set(_IDS):
        for line in table.index[table[name] == ""][:1]:
            raise ValueError(f"{path}: line {line} has no {name}. Fill it in, or remove the row.")
    return table


def distinct(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """The rows without exact repeats. With no id, two people may both have written "Great!"."""
    repeats = table.duplicated()
    if "text" in table and not any(key(name) in _WRITER for name in table):
        repeats &= table["text"].str.len() >= 20
    kept = table[~repeats]
    if len(kept) < len(table):
        log.info("%s: rows that repeat another and count once: %d", path, len(table) - len(kept))
    return kept


def load_model(path: Path, kind: type, verb: str) -> Any:
    """A saved model of the expected kind."""
    model = load(path)
    if not isinstance(model, kind):
        raise ValueError(
            f"{path} holds a {type(model).__name__}. This needs a model from `{verb}`."
        )
    return model


def check_destinations(options: Namespace) -> None:
    """Fail before the work, not after it, and never write over an input."""
    paths = {name: path for name, path in vars(options).items() if isinstance(path, Path)}
    for name in paths.keys() & set(_DESTINATIONS):
        path = paths[name]
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise ValueError(f"--{name} {path} must name a file in a folder that exists.")
        for other, own in paths.items():
            if other != name and (
                path.resolve() == own.resolve()
                or (path.exists() and own.exists() and path.samefile(own))
            ):
                raise ValueError(f"--{name} and --{other} are the same file, {path}.")
    if options.output:
        check_output(options.output)
    if options.report and options.report.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"--report {options.report} must end in .html.")


def deliver(result: Result, options: Namespace) -> None:
    """Write the table, the report and the model."""
    page = result.report() if options.report and result.report else None
    if options.output:
        write_table(result.table, options.output)
    if options.save:
        save(result.model, options.save)
    if page is not None:
        with replacing(options.report) as draft:
            draft.write_text(page, encoding="utf-8", errors="backslashreplace")
    for name in _DESTINATIONS:
        if path := getattr(options, name):
            log.info("Wrote %s", path)
    if not options.output:
        sys.stdout.buffer.write(as_csv(result.table).encode(errors="backslashreplace"))
        sys.stdout.flush()
