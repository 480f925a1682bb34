"""Model files: a zip archive of one JSON description and NumPy arrays, with no pickle."""

import datetime
import json
import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

FORMAT = 2

# The only classes that a file can name. Loading sets their attributes and calls none of their code.
_ALLOWED = {
    "thesislib.text": "TfIdf LSI RandomProjection LDA ESA Embeddings RulePolarity",
    "thesislib.recommend": "TopPopular ContentBased ItemKNN SANN PureSVD NMF SparseNMF EASE "
    "ColdStart Hybrid RelatedItems",
    "thesislib.mir": "APWeights AverageRating Aggregated Instance Prime Clustering AttentionMIR "
    "LogisticMIR AspectRater SentenceFeatures",
    "thesislib.segment": "ChainCRF ReviewSegmenter SaliencySegmenter TopicSegmenter PaleLager "
    "SegmentedRatings",
}
_PACKAGES = {name: package for package, names in _ALLOWED.items() for name in names.split()}


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary path that takes the place of ``path`` only if the block succeeds."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    draft = target.with_name(f".{uuid.uuid4().hex}.{target.name}")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model to one file, which replaces an earlier one only once it is whole.

    The file holds all that the model needs. For a recommender that includes the users' ids, likes
    and quoted comments, so share it as you would the data. A callable of your own, such as an
    encoder, is not saved: :func:`load` asks for it again.

    Examples
    --------
    >>> import pathlib, tempfile, thesislib
    >>> from thesislib.mir import AverageRating
    >>> path = pathlib.Path(tempfile.mkdtemp()) / "mean.model"
    >>> thesislib.save(AverageRating().fit([[[0]], [[1]]], [2, 5]), path)
    >>> thesislib.load(path).predict([[[9]]])
    array([3.5])
    """
    if type(model).__name__ not in _PACKAGES:
        raise TypeError(f"Only thesislib's models can be saved, not a {type(model).__name__}.")
    writer = _Writer()
    description = json.dumps({"format": FORMAT, "model": writer.describe(model, "model")})
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("model.json", description, zipfile.ZIP_DEFLATED, compresslevel=1)
        for number, array in enumerate(writer.arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def load(path: str | os.PathLike[str], **callables: Callable[..., Any]) -> Any:
    """Read a model that :func:`save` wrote. No code in the file is run.

    Pass any callable that the model was given under the same name: ``load(path, encoder=mine)``.
    """
    try:
        with zipfile.ZipFile(path) as archive:
            description = json.loads(archive.read("model.json"))
            if description["format"] > FORMAT:
                raise _Refusal(
                    f"has model format {description['format']}, and this thesislib reads up to "
                    f"{FORMAT}. Upgrade thesislib"
                )
            return _Reader(archive, description["format"], callables).build(description["model"])
    except _Refusal as refusal:
        raise ValueError(f"{path} {refusal}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} is not a whole thesislib model file: it is cut short, damaged, or another "
            f"kind of file ({error})."
        ) from error


class _Refusal(Exception):
    """A sound file that cannot be opened as asked."""


class _Writer:
    """Turns a model into JSON values and a list of arrays."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.callables: dict[int, str] = {}

    def describe(self, value: Any, name: str) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list):
            return [self.describe(part, name) for part in value]
        kind, content = self._take_apart(value, name)
        return {kind: self.describe(content, name) if kind != "model" else content}

    def _take_apart(self, value: Any, name: str) -> tuple[str, Any]:
        kind = type(value)
        if kind.__name__ in _PACKAGES and kind.__module__.startswith("thesislib."):
            state = {
                key: self.describe(part, key)
                for key, part in vars(value).items()
                if not isinstance(getattr(kind, key, None), cached_property)
            }
            return "model", [kind.__name__, state]
        if isinstance(value, np.ndarray):
            if value.dtype == object:
                return "objects", value.tolist()
            self.arrays.append(value)
            return "array", len(self.arrays) - 1
        if isinstance(value, pd.api.extensions.ExtensionArray):
            return "objects", list(value)
        if sparse.issparse(value):
            rows = value.tocsr()
            return "csr", [rows.data, rows.indices, rows.indptr, list(rows.shape)]
        if isinstance(value, pd.Index):
            return "index", [value.to_numpy(), value.name]
        if isinstance(value, pd.Series):
            return "series", [value.to_numpy(), value.index, value.name]
        if isinstance(value, pd.DataFrame):
            return "frame", [{key: value[key].to_numpy() for key in value}, value.index]
        if isinstance(value, dict):
            return "dict", [list(value), list(value.values())]
        if isinstance(value, tuple | set | frozenset):
            return "tuple" if isinstance(value, tuple) else "frozenset", list(value)
        if isinstance(value, datetime.date):
            return "time" if isinstance(value, datetime.datetime) else "date", value.isoformat()
        if isinstance(value, uuid.UUID):
            return "uuid", str(value)
        if callable(value):
            if id(value) not in self.callables:
                taken = sum(known.startswith(name) for known in self.callables.values())
                self.callables[id(value)] = f"{name}_{taken + 1}" if taken else name
            return "callable", self.callables[id(value)]
        raise TypeError(f"Cannot save `{name}`: a {kind.__name__} is not an array or plain value.")


class _Reader:
    """The inverse of :class:`_Writer`."""

    def __init__(self, archive: zipfile.ZipFile, version: int, callables: dict[str, Any]) -> None:
        self.archive, self.version, self.callables = archive, version, callables

    def build(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.build(part) for part in node]
        if not isinstance(node, dict):
            return node
        ((kind, content),) = node.items()
        if kind == "model":
            return self._model(*content)
        builders: dict[str, Callable[[Any], Any]] = {
            "array": self._array,
            "objects": lambda parts: np.fromiter(parts, object, len(parts)),
            "csr": _checked_csr,
            "index": lambda parts: pd.Index(parts[0], name=parts[1], tupleize_cols=False),
            "series": lambda parts: pd.Series(parts[0], parts[1], name=parts[2]),
            "frame": lambda parts: pd.DataFrame(*parts),
            "dict": lambda parts: dict(zip(*parts, strict=True)),
            "tuple": tuple,
            "frozenset": frozenset,
            "time": pd.Timestamp,
            "date": datetime.date.fromisoformat,
            "uuid": uuid.UUID,
            "callable": self._callable,
        }
        return builders[kind](self.build(content))

    def _array(self, number: int) -> np.ndarray:
        with self.archive.open(f"{number}.npy") as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    def _model(self, name: str, state: dict[str, Any]) -> Any:
        if name not in _PACKAGES:
            raise _Refusal(f"names the class {name!r}, which is not one of thesislib's models")
        model = object.__new__(getattr(import_module(_PACKAGES[name]), name))
        vars(model).update({key: self.build(part) for key, part in state.items()})
        if self.version < 2 and name == "Hybrid":  # its neighbours are within its other weights
            model.nearest_ = sparse.csr_array(model.sparse_.shape)
        return model

    def _callable(self, name: str) -> Any:
        if name not in self.callables:
            raise _Refusal(
                f"was fitted with your own `{name}`, which is not saved. "
                f"Pass it again: load(path, {name}=...)"
            )
        return self.callables[name]


def _checked_csr(parts: list[Any]) -> sparse.csr_array:
    matrix = sparse.csr_array(tuple(parts[:3]), shape=tuple(parts[3]))
    matrix.check_format(full_check=True)  # compiled loops trust these indices
    return matrix
