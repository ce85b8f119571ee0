"""Rows drawn from a mixture of four linear experts under two levels of gates."""

from typing import NamedTuple

import numpy as np

from hingebox_reference.arrays import Floats, Ints


class Planted(NamedTuple):
    X: Floats
    y: Floats
    experts: Ints
    """The expert that produced each row."""
    coef: Floats
    """Experts by inputs, after the constant."""


def planted(n_rows: int, n_columns: int, seed: int, noise: float = 0.5) -> Planted:
    """Each gate's log-odds has a random direction and a standard deviation of 4."""
    random = np.random.default_rng(seed)
    gates, coef = random.normal(size=(3, n_columns)), random.normal(size=(4, n_columns + 1))
    gates *= 4.0 / np.linalg.norm(gates, axis=1, keepdims=True)
    X = random.normal(size=(n_rows, n_columns))
    second = random.logistic(size=(n_rows, 3)) < X @ gates.T
    experts = np.where(second[:, 0], 2 + second[:, 2], second[:, 1])
    mean = coef[experts, 0] + np.einsum("ij,ij->i", X, coef[experts, 1:])
    return Planted(X, mean + noise * random.normal(size=n_rows), experts, coef)
