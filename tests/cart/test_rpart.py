"""Outputs measured from R's rpart, with cp = -1 for classes and 0 for numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hingebox import CARTClassifier, CARTRegressor

# Column, cut, agreement and adjusted agreement; a node's own split has no figures.
KYPHOSIS = [
    ("Start", 8.5),
    ("Number", 6.5, 0.80246914, 0.15789474),
    ("Start", 14.5),
    ("Number", 3.5, 0.64516129, 0.24137931),
    ("Age", 16.0, 0.59677419, 0.13793103),
    ("Age", 55.0),
    ("Start", 9.5, 0.75757576, 0.33333333),
    ("Number", 5.5, 0.69696970, 0.16666667),
    ("Age", 111.0),
]
AIRQUALITY = [
    ("Temp", 82.5),
    ("Wind", 6.6, 0.77586207, 0.29729730),
    ("Day", 10.5, 0.72413793, 0.13513514),
    ("Wind", 7.15),
    ("Solar.R", 79.5),
    ("Temp", 63.5, 0.79411765, 0.22222222),
    ("Wind", 16.05, 0.75, 0.05555556),
    ("Temp", 77.5),
    ("Month", 6.5, 0.68627451, 0.11111111),
    ("Wind", 10.6, 0.66666667, 0.05555556),
    ("Wind", 9.45),
    ("Day", 2.5, 0.84848485, 0.28571429),
    ("Temp", 72.5),
    ("Wind", 14.05, 0.73076923, 0.36363636),
    ("Month", 5.5, 0.69230769, 0.27272727),
    ("Solar.R", 207.0, 0.61538462, 0.09090909),
    ("Day", 13.0, 0.61538462, 0.09090909),
    ("Temp", 87.5),
    ("Wind", 6.6, 0.67567568, 0.29411765),
    ("Month", 7.5, 0.64864865, 0.23529412),
    ("Day", 27.5, 0.62162162, 0.17647059),
    ("Wind", 8.9),
]


@pytest.fixture
def kyphosis(real_data):
    table = real_data("kyphosis")
    return table.drop(columns="Kyphosis"), table["Kyphosis"]


@pytest.fixture
def airquality(real_data):
    table = real_data("airquality").dropna(subset="Ozone")
    return table.drop(columns="Ozone"), table["Ozone"]


def assert_splits(model, expected):
    splits = model.splits()
    assert splits["column"].tolist() == [row[0] for row in expected]
    figures = [(*row, 1.0, 1.0)[1:4] for row in expected]
    assert_allclose(splits[["cut", "agreement", "adjusted"]], figures, atol=1e-8)


def test_surrogates_on_kyphosis(kyphosis, backend):
    model = CARTClassifier(criterion="gini", ccp_alpha=0.0).fit(*kyphosis)
    assert_splits(model, KYPHOSIS)
    assert_allclose(model.feature_importances_, [0.24191044, 0.11869055, 0.63939901], atol=1e-8)
    path = model.pruning_path()
    assert path["n_leaves"].tolist() == [5, 2, 1]
    assert_allclose(path["alpha"] * 81 / 17, [0, 0.019607843, 0.176470588], atol=1e-9)


def test_surrogates_on_airquality(airquality, backend):
    X, y = airquality
    model = CARTRegressor(ccp_alpha=0.0).fit(X, y)
    assert_splits(model, AIRQUALITY)
    assert model.rules()["rows"].tolist() == [10, 18, 7, 15, 11, 18, 13, 7, 17]
    importances = [0.021206958, 0.285753119, 0.596401717, 0.016037195, 0.080601010]
    assert_allclose(model.feature_importances_, importances, atol=1e-9)


def test_gaps_at_prediction(airquality, real_data, backend):
    rows = real_data("airquality").head(6).assign(Temp=np.nan)
    rows.loc[[1, 3], "Wind"] = np.nan
    predicted = CARTRegressor(ccp_alpha=0.0).fit(*airquality).predict(rows)
    assert_allclose(predicted, [27, 72.3076923, 22, 72.3076923, 16.3636364, 16.3636364])


def test_cross_validation_on_the_same_folds(airquality, backend):
    X, y = airquality
    numbers = np.arange(len(y)) % 5
    folds = [(numbers != fold, numbers == fold) for fold in range(5)]
    model = CARTRegressor(cv=folds).fit(X, y)
    path = model.pruning_path()[::-1] / y.var(ddof=0)
    assert_allclose(path["alpha"][:4], [0.48071819822, 0.0772384947, 0.0539624628, 0.0259899868])
    assert_allclose(path["cv_error"][:4], [1.006970829, 0.599041353, 0.55471728, 0.488849554])
    spreads = [0.166945551, 0.194895286, 0.15336515, 0.146761512]
    assert_allclose(path["cv_standard_error"][:4], spreads)
    assert model.get_n_leaves() == 3


def test_a_loss_matrix(kyphosis, backend):
    model = CARTClassifier(criterion="gini", loss=[[0, 1], [5, 0]], ccp_alpha=0.0).fit(*kyphosis)
    assert model.splits().query("rank == 0")["cut"].tolist() == [12.5, 34.5, 4.5, 14.5]
    assert model.record_.tree.risks.tolist() == [64, 20, 5, 11, 7, 4, 10, 10, 0]
    assert model.rules()["prediction"].tolist() == ["absent", *["present"] * 2, *["absent"] * 2]


def test_priors(kyphosis, backend):
    model = CARTClassifier(priors={"present": 0.35, "absent": 0.65}, ccp_alpha=0.0).fit(*kyphosis)
    gains = model.splits().query("rank == 0")["gain"]
    assert_allclose(gains, [13.1529242, 4.3356414, 1.0338288, 3.3235248])
    shares = [0.183832581, 0.591497227, 0.820179007, 0.212776063, 0.0]
    assert_allclose(model.rules()["P(present)"], shares)


def test_the_error_on_spam_is_near_the_books(real_data):
    spam = real_data("spam")
    X, y, test = spam.drop(columns=["type", "test"]), spam["type"], spam["test"] == 1
    models = [CARTClassifier(random_state=seed).fit(X[~test], y[~test]) for seed in range(5)]
    assert np.median([1 - model.score(X[test], y[test]) for model in models]) <= 0.098
