"""Explainable sentiment and preference models, after Pappas (EPFL, 2016)."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from thesislib.storage import load, save

__all__ = ["load", "save"]


def __getattr__(name: str) -> Any:
    # Importing pandas takes longer than the command line's --help may.
    if name in __all__:
        from thesislib import storage

        return getattr(storage, name)
    raise AttributeError(f"module 'thesislib' has no attribute {name!r}")
