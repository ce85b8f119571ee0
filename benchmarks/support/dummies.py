"""Categories as 0/1 columns, for scikit-learn's imputer, which takes only numbers."""

import numpy as np
import pandas as pd

from hingebox_reference.arrays import Floats


def level_columns(gappy: pd.DataFrame) -> dict[object, pd.DataFrame]:
    """Return each categorical column's indicators, all of which are NaN at a gap."""
    return {
        name: pd.get_dummies(cells, dtype=float).where(cells.notna(), axis=0)
        for name, cells in gappy.select_dtypes(exclude="number").items()
    }


def with_dummies(gappy: pd.DataFrame) -> Floats:
    """Return the numeric columns, and then the indicators of each level but the first."""
    dummies = [levels.iloc[:, 1:] for levels in level_columns(gappy).values()]
    return np.hstack([gappy.select_dtypes("number"), *dummies])
