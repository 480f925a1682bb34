"""Seeds and self-checks for the book's assignments."""

import zlib
from typing import Any

import numpy as np


def student_seed(name: str) -> int:
    """A seed that follows from a name or student number, however it is cased or spaced.

    >>> student_seed("Ada Lovelace") == student_seed(" ada  lovelace") != student_seed("Bo")
    True
    """
    return zlib.crc32("".join(name.casefold().split()).encode())


def self_check(task: str, answer: Any, expected: Any, tolerance: float = 1e-3) -> None:
    """Say whether an answer matches, without giving the expected value away.

    >>> self_check("a", None, 1), self_check("b", 2, 1), self_check("c", [1.0001], [1])
    a: not attempted yet
    b: not right yet
    c: correct
    (None, None, None)
    """
    if answer is None:
        verdict = "not attempted yet"
    elif np.shape(answer) != np.shape(expected):
        verdict = f"should have shape {np.shape(expected)}, not {np.shape(answer)}"
    else:
        verdict = "correct" if np.allclose(answer, expected, 0, tolerance) else "not right yet"
    print(f"{task}: {verdict}")
