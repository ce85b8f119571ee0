"""The model files that every later release must load. Run this to write the missing ones.

Never write an existing file again: it stands for the files that users hold.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

import hingebox
from hingebox.estimator import Estimator
from hingebox.model_file import VERSION

FOLDER = Path(__file__).parent / "models"

# These keep the files small, and reach parts of a record that the defaults leave empty.
PARAMETERS = {
    "n_estimators": 3,
    "n_init": 1,
    "max_iter": 200,
}
VARIANTS = {
    "MARSRegressor": {"smooth-gamma": {"smooth": True, "family": "gamma", "prune": "cv"}},
    "MARSClassifier": {"optimal-scoring": {"decision": "optimal_scoring"}},
}


def model_files():
    return sorted(FOLDER.glob("*/*.model.json"))


def expected_file(path):
    return path.with_name(path.name.replace(".model.", ".expected."))


def new_rows():
    """Rows with gaps, an unseen level and far values. Saved answers depend on them: keep them."""
    return pd.DataFrame(
        {
            "dose $1$": [0.05, 0.5, None, 0.93, 40.0, None, 0.3, -2.0],
            "age": [25, 47, 61, None, 300, None, 79, 33],
            "city": ["Oslo", "Lima", "Pune", "Kyiv", "Atlantis", None, "Lima", "Oslo"],
            "smoker": [True, False, None, True, False, None, True, False],
            "seen": pd.to_datetime([18300, 18900, 19100, None, 25000, None, 18500, 9000], unit="D"),
            "constant": 1.0,
        }
    )


def answers(model, rows):
    """Return what a model says about some rows, as lists by the name of the method."""
    if not hasattr(model, "predict"):
        filled = model.transform(rows).astype(object)
        return {
            f"transform {name}": [x if isinstance(x, int | float) else str(x) for x in cells]
            for name, cells in filled.items()
        }
    names = [name for name in ("predict", "predict_proba", "apply") if hasattr(model, name)]
    if hasattr(model, "predict_interval") and getattr(model.record_, "spreads", True):
        names.append("predict_interval")
    return {name: np.asarray(getattr(model, name)(rows)).tolist() for name in names}


def public_estimators():
    kinds = (getattr(hingebox, name, None) for name in hingebox.__all__)
    return [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Estimator)]


def fit_sample(kind, **parameters):
    from samples import mixed

    X, y = mixed(150)
    known = kind().get_params()
    model = kind(**{name: v for name, v in PARAMETERS.items() if name in known} | parameters)
    if is_classifier(model):
        labels = ["low", "mid", "high"] if "PRIM" not in kind.__name__ else ["low", "high"]
        y = pd.qcut(y, len(labels), labels=labels).astype(object)
    return model.fit(X, y)


def write_missing():
    for kind in public_estimators():
        variants = {f"-{name}": v for name, v in VARIANTS.get(kind.__name__, {}).items()}
        for suffix, parameters in {"": {}, **variants}.items():
            path = FOLDER / f"version-{VERSION}" / f"{kind.__name__}{suffix}.model.json"
            if not path.exists():
                model = fit_sample(kind, **parameters)
                path.parent.mkdir(parents=True, exist_ok=True)
                expected_file(path).write_text(json.dumps(answers(model, new_rows())) + "\n")
                model.save(path)
                print("wrote", path.name)


if __name__ == "__main__":
    write_missing()
