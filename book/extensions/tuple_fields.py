"""Leave the fields of named tuples out of the API reference: their classes describe them."""

from typing import Any


def _skip(app: Any, what: str, name: str, member: Any, skip: bool, options: Any) -> bool | None:
    return str(member.__doc__).startswith("Alias for field number") or None


def setup(app: Any) -> None:
    app.connect("autodoc-skip-member", _skip)
