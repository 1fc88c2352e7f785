"""Writes data/: a made-up matrix with rows of very unequal lengths, a vector, and the product."""

from pathlib import Path

import numpy as np

ROWS = 1000


def main() -> None:
    random = np.random.default_rng(1)
    lengths = random.geometric(1 / 8, ROWS)
    row_starts = np.concatenate([[0], lengths.cumsum()])
    columns = np.concatenate([np.sort(random.choice(ROWS, n, replace=False)) for n in lengths])
    values = random.uniform(-1, 1, len(columns)).astype(np.float32)
    x = random.uniform(-1, 1, ROWS).astype(np.float32)
    y = np.add.reduceat(values.astype(np.float64) * x[columns], row_starts[:-1])

    folder = Path(__file__).parent / "data"
    folder.mkdir(exist_ok=True)
    np.save(folder / "row_starts.npy", row_starts.astype(np.int32))
    np.save(folder / "columns.npy", columns.astype(np.uint16))
    np.save(folder / "values.npy", values)
    np.save(folder / "x.npy", x)
    np.save(folder / "y.npy", y)


if __name__ == "__main__":
    main()
