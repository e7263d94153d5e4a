"""PageRank by power iteration (Brin and Page, 1998)."""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import kernel

DAMPING = 0.85
_TOLERANCE = 1e-8  # on the sum of all changes in one round


def pagerank(offsets: Array, targets: Array) -> Array:
    """The share of a random surfer's time on each page. Page n links to `targets[offsets[n]:offsets[n + 1]]`."""
    count = len(offsets) - 1
    ranks = np.full(count, 1 / max(count, 1))
    change = float(count)
    while change > _TOLERANCE:
        following = np.zeros(count)
        _follow_links(offsets, targets, ranks, following)
        # Teleportation, and the rank of pages without links, are spread evenly.
        following += (1 - following.sum()) / count
        change = float(np.abs(following - ranks).sum())
        ranks = following
    return ranks


@kernel
def _follow_links(offsets: Array, targets: Array, ranks: Array, following: Array) -> None:
    for page in range(len(ranks)):
        share = DAMPING * ranks[page] / (offsets[page + 1] - offsets[page])
        for target in targets[offsets[page] : offsets[page + 1]]:
            following[np.uintp(target)] += share
