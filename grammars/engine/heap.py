"""A binary max-heap of integers in an array that the caller owns, along with its size."""

import numpy as np

from grammars.engine.jit import helper

HEAP = np.dtype([("score", np.float64), ("item", np.int64)])


@helper
def push(heap: np.ndarray, size: int, score: float, item: int) -> int:
    """Add an item; returns the new size."""
    child = size
    while child > 0 and heap[(child - 1) >> 1].score < score:
        heap[child] = heap[(child - 1) >> 1]
        child = (child - 1) >> 1
    heap[child].score, heap[child].item = score, item
    return size + 1


@helper
def pop(heap: np.ndarray, size: int) -> int:
    """Remove `heap[0]`, the best item; returns the new size."""
    size -= 1
    parent, child = 0, 1
    while child < size:
        child += heap[child + 1].score > heap[child].score
        if heap[child].score <= heap[size].score:
            break
        heap[parent] = heap[child]
        parent, child = child, 2 * child + 1
    heap[parent] = heap[size]
    return size
