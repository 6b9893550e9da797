"""Rows that the tree tests share."""

import numpy as np
from sklearn.datasets import load_iris


def iris_two(rows=100):
    """Versicolor (+1) against virginica (−1)."""
    X, y = load_iris(return_X_y=True)
    return X[50 : 50 + rows], np.where(y[50 : 50 + rows] == 1, 1.0, -1.0)


def noisy(seed=0, rows=120, columns=6, event_share=0.4, noise=1.0):
    """Simulated rows with continuous, tied and yes-or-no columns, and a target of ±1."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    X[:, 1] = X[:, 1].round()
    X[:, 2] = X[:, 2] > 0.7
    signal = X[:, 0] + X[:, 1] + X[:, 2] + noise * random.normal(size=rows)
    return X, np.where(signal > np.quantile(signal, 1 - event_share), 1.0, -1.0)


def tree_outputs(round_, X):
    """Trees × rows, by a plain walk that shares no code with the predictor."""

    def walk(nodes, row):
        feature, threshold, left, value = nodes[0]
        while left:
            feature, threshold, left, value = nodes[int(left) + int(row[int(feature)] > threshold)]
        return value

    return np.array([[walk(nodes, row) for row in X] for nodes in round_.trees])


def curve(model, name):
    return np.array(model.diagnostics_.curves[name])
