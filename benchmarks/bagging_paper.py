"""Motogaito and Goto's two studies (COMPSTAT 2010): a simulation, and the prostate data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import RepeatedKFold, cross_val_score

from benchmarks.support.measure import print_table
from benchmarks.support.real import data_file
from benchmarks.support.simulated import simulate
from hingebox import BaggedMARSRegressor, GarroteMARSRegressor, MARSRegressor
from hingebox_reference.mars.gcv import Bill, gcv

N_REPEATS = 100
KNOT_PENALTY = 3.0


def methods(n_members: int) -> dict[str, Any]:
    member = MARSRegressor(max_terms=21)
    return {
        "MARS": member,
        "bagging": BaggedMARSRegressor(member, n_members),
        "garrote": GarroteMARSRegressor(member, n_members),
        "garrote, `max_members=10`": GarroteMARSRegressor(member, n_members, max_members=10),
        'garrote, `target="ensemble"`': GarroteMARSRegressor(member, n_members, target="ensemble"),
    }


def members_of(model: Any) -> list[Any]:
    return getattr(model, "estimators_", [model])


def simulation(n_columns: int) -> Iterator[list[object]]:
    """The standardised error is the test rows' mean squared error over their variance."""
    for name, model in methods(100).items():
        results = []
        for seed in range(N_REPEATS):
            X, y, _ = simulate("friedman", 100, n_columns, seed)
            test = simulate("friedman", 1000, n_columns, N_REPEATS + seed)
            predicted = model.set_params(random_state=seed).fit(X, y).predict(test.X)
            errors = [np.mean((predicted - aim) ** 2) / aim.var() for aim in (test.mean, test.y)]
            results.append([*errors, len(members_of(model))])
        means, spreads = np.mean(results, axis=0), np.std(results, axis=0, ddof=1)
        cells = (f"{means[at]:.4f} ({spreads[at]:.4f})" for at in range(2))
        yield [n_columns, name, *cells, f"{means[2]:.1f}"]


def ensemble_gcv(model: Any, X: Any, y: Any) -> float:
    """Charge the members' weighted parameters, and one for each weight that was fitted to y."""
    weights, parameters = getattr(model, "weights_", [1.0]), 1.0
    for member, weight in zip(members_of(model), weights, strict=True):
        bill = Bill(KNOT_PENALTY)
        for term in member.terms_[1:]:
            bill.add(term.factors, 0)
        parameters += weight * bill.parameters
    if getattr(model, "target", None) == "response":
        parameters += len(weights) - bool(np.isclose(sum(weights), model.budget))
    return gcv(float(np.sum((y - model.predict(X)) ** 2)), parameters, len(y))


def prostate() -> Iterator[list[object]]:
    X = data_file("prostate").drop(columns="train", errors="ignore")
    y = X.pop("lpsa")
    folds = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)
    for name, method in methods(97).items():
        model = clone(method).fit(X, y)
        errors = -cross_val_score(method, X, y, cv=folds, scoring="neg_mean_squared_error")
        typical = members_of(model)[0]
        used = {variable for term in typical.terms_ for variable in term.variables}
        variables = "" if name == "bagging" else ", ".join(c for c in X.columns if c in used)
        score, n_kept = ensemble_gcv(model, X, y), len(members_of(model))
        yield [name, f"{score:.3f}", f"{errors.mean():.3f}", n_kept, variables]


def main() -> None:
    header = ["Inputs", "Method", "Against the true mean (sd)", "Against y (sd)", "Members"]
    print_table(header, (row for n_columns in (5, 10) for row in simulation(n_columns)))
    print_table(["Method", "GCV", "Cross-validated", "Members", "Typical model"], prostate())
