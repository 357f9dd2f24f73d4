"""The statistics by which LeRobot normalises a feature."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Statistics = dict[str, list[Any]]

_QUANTILES = {"q01": 0.01, "q10": 0.10, "q50": 0.50, "q90": 0.90, "q99": 0.99}


def of_rows(rows: NDArray[Any]) -> Statistics:
    """The statistics of each column of a feature that has a row for each frame."""
    values = rows.reshape(len(rows), -1).astype(np.float64)
    found = {name: getattr(values, name)(axis=0) for name in ("min", "max", "mean", "std")}
    found |= {name: np.quantile(values, share, axis=0) for name, share in _QUANTILES.items()}
    return {name: each.tolist() for name, each in found.items()} | {"count": [len(rows)]}


def of_pixels(histograms: NDArray[np.int64], frames: int) -> Statistics:
    """The statistics of each channel, from 0 to 1, given its count of each of 256 levels."""
    levels = np.linspace(0, 1, 256)
    shares = histograms / histograms.sum(axis=1, keepdims=True)
    mean, reached = shares @ levels, shares.cumsum(axis=1)
    found = {
        "min": np.where(histograms, levels, 1).min(axis=1),
        "max": np.where(histograms, levels, 0).max(axis=1),
        "mean": mean,
        "std": np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(axis=1)),
    }
    found |= {name: levels[(reached >= share).argmax(axis=1)] for name, share in _QUANTILES.items()}
    shaped = {name: each.reshape(3, 1, 1).tolist() for name, each in found.items()}
    return shaped | {"count": [frames]}
