"""Recover the original size of a COCO image from its YOLO labels, for copies that were resized to a square.

COCO's box coordinates are multiples of 0.01 px, and YOLO text stores them as fractions of the image size with six
decimals. Few sizes other than the true one map every fraction back to a multiple of 0.01 px.
"""

from pathlib import Path

import numpy as np

MAX_COCO_SIDE = 640
_LENGTHS = np.arange(1, MAX_COCO_SIDE + 1)
_ROUNDING_ERROR = 5.1e-7


def _find_consistent_lengths(centers: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """Return a mask [MAX_COCO_SIDE] of the image lengths that are consistent with these normalized boxes."""
    hundredths = np.concatenate([200 * centers, 100 * sides])[:, None] * _LENGTHS
    tolerance = np.repeat([200, 100], len(sides))[:, None] * _LENGTHS * _ROUNDING_ERROR
    return (np.abs(hundredths - hundredths.round()) <= tolerance).all(0)


def read_common_sizes(shapes_path: Path) -> np.ndarray:
    """Return the distinct (width, height) rows of a `.shapes` file, most frequent first."""
    sizes, counts = np.unique(np.loadtxt(shapes_path, int), axis=0, return_counts=True)
    return sizes[np.argsort(-counts, kind="stable")]


def infer_original_size(label_path: Path, common_sizes: np.ndarray) -> np.ndarray | None:
    """Return the first (width, height) of `common_sizes` that is consistent with the labels, or None."""
    _, x, y, width, height = np.loadtxt(label_path, ndmin=2).T
    is_consistent = _find_consistent_lengths(x, width)[common_sizes[:, 0] - 1]
    is_consistent &= _find_consistent_lengths(y, height)[common_sizes[:, 1] - 1]
    return common_sizes[is_consistent.argmax()] if is_consistent.any() else None
