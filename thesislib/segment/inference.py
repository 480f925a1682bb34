"""Exact inference on chains, given each position's scores and the scores of transitions."""

import numba
import numpy as np

from thesislib.arrays import Array


def forward_backward(
    unary: Array, transitions: Array, offsets: Array
) -> tuple[float, Array, Array]:
    """The summed log partition function, each position's marginals, and expected transitions."""
    marginals = np.array(unary, np.float64, order="C")
    shift = _subtract_maxima(marginals)
    np.exp(marginals, out=marginals)
    # The floor keeps a path open where scores differ by more than a double can hold.
    moves = np.exp(np.maximum(transitions - transitions.max(), -600), dtype=np.float64)
    scales, pairs = _forward_backward(marginals, moves, offsets)
    steps = len(unary) - np.count_nonzero(np.diff(offsets))
    return shift + np.log(scales).sum() + steps * float(transitions.max()), marginals, pairs * moves


@numba.njit(cache=True, nogil=True)
def _subtract_maxima(scores: Array) -> float:
    total = 0.0
    for row in range(len(scores)):
        top = scores[row, 0]
        for label in range(scores.shape[1]):
            top = max(top, scores[row, label])
        for label in range(scores.shape[1]):
            scores[row, label] -= top
        total += top
    return total


@numba.njit(cache=True, nogil=True, fastmath=True)
def _forward_backward(weights: Array, moves: Array, offsets: Array) -> tuple[Array, Array]:
    """Turn the positions' weights into marginals in place, rescaling at every step."""
    k = len(moves)
    scales, pairs = np.empty(len(weights)), np.zeros((k, k))
    forward, backward, ahead = np.empty_like(weights), np.empty(k), np.empty(k)
    into = np.ascontiguousarray(moves.T)
    for chain in range(len(offsets) - 1):
        start, end = offsets[chain], offsets[chain + 1]
        for at in range(start, end):
            total = 0.0
            for label in range(k):
                reach = 1.0 if at == start else 0.0
                for before in range(k if at > start else 0):
                    reach += forward[at - 1, before] * into[label, before]
                forward[at, label] = reach * weights[at, label]
                total += forward[at, label]
            scales[at] = total
            for label in range(k):
                forward[at, label] /= total
        backward[:] = 1
        for at in range(end - 1, start - 1, -1):
            for label in range(k):
                ahead[label] = weights[at, label] * backward[label] / scales[at]
                weights[at, label] = forward[at, label] * backward[label]
            for before in range(k if at > start else 0):
                total, arrived = 0.0, forward[at - 1, before]
                for label in range(k):
                    total += moves[before, label] * ahead[label]
                    pairs[before, label] += arrived * ahead[label]
                backward[before] = total
    return scales, pairs


@numba.njit(cache=True, nogil=True)
def viterbi(unary: Array, transitions: Array, offsets: Array) -> Array:
    """The label of each position on its chain's best path. Ties go to the lower label."""
    k = len(transitions)
    path, best = np.empty(len(unary), np.int64), np.empty(unary.shape)
    for chain in range(len(offsets) - 1):
        start, end = offsets[chain], offsets[chain + 1]
        for at in range(start, end):
            for label in range(k):
                best[at, label] = -np.inf if at > start else 0.0
            for before in range(k if at > start else 0):
                arrived = best[at - 1, before]
                for label in range(k):
                    score = arrived + transitions[before, label]
                    best[at, label] = score if score > best[at, label] else best[at, label]
            for label in range(k):
                best[at, label] += unary[at, label]
        for at in range(end - 1, start - 1, -1):
            top, path[at] = -np.inf, 0
            for label in range(k):
                score = best[at, label] + (
                    transitions[label, path[at + 1]] if at + 1 < end else 0.0
                )
                if score > top:
                    top, path[at] = score, label
    return path
