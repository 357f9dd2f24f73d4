"""Draws the materials of a home as arrays of brightness, from 0 to 1."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

PER_METRE = 100  # Pixels. The exo frame has as many on a far wall.

Shades = NDArray[np.float32]
Shape = tuple[int, int]


def noise(shape: Shape, size: tuple[float, float], rng: np.random.Generator) -> Shades:
    """Smooth noise from -1 to 1, with blobs that are `size` pixels high and wide."""
    coarse = rng.random((int(shape[0] / size[0]) + 2, int(shape[1] / size[1]) + 2), np.float32)
    return np.asarray(
        Image.fromarray(coarse * 2 - 1).resize(shape[::-1], Image.Resampling.BILINEAR)
    )


def material(name: str, shape: Shape, rng: np.random.Generator) -> Shades:
    """A floor, a wallpaper or a wall's tiles, at `PER_METRE`."""
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    match name:
        case "boards":
            shades = _boards(rows, columns, rng) + 0.05 * noise(shape, (1.5, 40), rng)
        case "parquet":
            shades = _parquet(rows, columns, rng) + 0.03 * noise(shape, (3, 3), rng)
        case "tiles" | "chequers" | "wall tiles":
            shades = _tiles(name, rows, columns, rng) + 0.015 * noise(shape, (9, 9), rng)
        case "carpet":
            shades = 0.94 + 0.05 * noise(shape, (1, 1), rng) + 0.02 * noise(shape, (14, 14), rng)
        case _:
            shades = _wallpaper(name, rows, columns) + 0.008 * noise(shape, (5, 5), rng)
    return np.asarray(shades, np.float32)


def grain(rng: np.random.Generator) -> Shades:
    """Wood whose grain runs along the rows. It repeats without a seam."""
    shape = (128, 128)
    quarter = 0.92 + 0.05 * noise(shape, (1.5, 50), rng) + 0.035 * noise(shape, (7, 90), rng)
    return np.pad(quarter, ((0, 128), (0, 128)), "symmetric").astype(np.float32)


def weave(rng: np.random.Generator) -> Shades:
    shape = (256, 256)
    threads = noise(shape, (1, 7), rng) + noise(shape, (7, 1), rng)
    return (0.93 + 0.045 * threads).astype(np.float32)


def _boards(rows: NDArray[np.int_], columns: NDArray[np.int_], rng: np.random.Generator) -> Shades:
    width, length = int(rng.integers(11, 17)), 140
    along = columns + rng.integers(length, size=64)[rows // width % 64]
    tones = rng.uniform(0.85, 0.98, (64, 16))[rows // width % 64, along // length % 16]
    return np.asarray(tones - 0.2 * ((rows % width == 0) | (along % length == 0)), np.float32)


def _parquet(rows: NDArray[np.int_], columns: NDArray[np.int_], rng: np.random.Generator) -> Shades:
    """Squares of four slats, each square across its neighbours."""
    is_turned = (rows // 40 + columns // 40) % 2 == 1
    across, along = np.where(is_turned, columns, rows), np.where(is_turned, rows, columns)
    tones = rng.uniform(0.86, 0.96, (64, 16))[across // 10 % 64, along // 40 % 16]
    joints = (across % 10 == 0) | (along % 40 == 0)
    return np.asarray(tones + 0.04 * is_turned - 0.14 * joints, np.float32)


def _tiles(
    name: str, rows: NDArray[np.int_], columns: NDArray[np.int_], rng: np.random.Generator
) -> Shades:
    high = wide = int(rng.choice((30, 36, 44)))
    if name == "wall tiles":
        high, wide = 13, 26
        columns = columns + rows // high % 2 * high
    row, column = rows // high, columns // wide
    tones = rng.uniform(0.95, 1.0, (32, 32))[row % 32, column % 32]
    if name == "chequers":
        tones -= 0.2 * ((row + column) % 2)
    return np.asarray(np.where((rows % high == 0) | (columns % wide == 0), 0.8, tones), np.float32)


def _wallpaper(name: str, rows: NDArray[np.int_], columns: NDArray[np.int_]) -> Shades:
    x, y = (columns + rows // 24 % 2 * 12) % 24 - 11.5, rows % 24 - 11.5
    match name:
        case "stripes":
            motif = 1.0 * (columns % 20 < 8) + 0.7 * (columns % 20 == 13)
        case "lattice":
            motif = (1.3 - abs(abs(columns % 18 - 9) * 1.5 - abs(rows % 27 - 13.5))).clip(0, 1)
        case "dots":
            motif = 1.4 * (3.5 - np.hypot(x, y)).clip(0, 1)
        case "sprigs":
            motif = 1.3 * (4 + 2 * np.cos(4 * np.arctan2(y, x)) - np.hypot(x, y)).clip(0, 1)
        case _:
            motif = np.zeros((1, 1))
    return np.asarray(1 - 0.08 * motif, np.float32)
