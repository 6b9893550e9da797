"""Small simulated problems for the kernel models."""

import numpy as np

# From MATLAB's spread to ours.
MATLAB = 1 / np.sqrt(2 * np.log(2))


def ring(rows, inputs=3, seed=0):
    """Rows, a smooth outcome that no plane fits, and whether it is high."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, inputs))
    y = np.hypot(X[:, 0], X[:, 1]) + 0.3 * X[:, 0] + 0.2 * random.normal(size=rows)
    return X, y, (y > 1.5).astype(int)


def repeated_noise(patients=40, rows_each=15):
    """Each patient's rows are alike, and their outcome has nothing to do with them."""
    random = np.random.default_rng(0)
    owner = random.permutation(patients * rows_each) // rows_each
    X = random.normal(size=(patients, 4))[owner] + 0.02 * random.normal(size=(len(owner), 4))
    return X, random.normal(size=patients)[owner], owner
