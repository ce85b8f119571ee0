import base64
import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib import pyplot

from browser import CHROMIUM, open_in_chromium
from hingebox import MARSClassifier, MARSRegressor
from hingebox.cli.main import main
from hingebox.cli.methods import METHODS
from hingebox.report.page import render_report
from hingebox.validation import cross_validate, plan_trial
from samples import mixed

MARKUP = "<i onclick='x'>$1 & $2</i><script>"
TARGET = f"length of the stay {MARKUP}"
LONG = "a_name_that_has_no_space_at_which_a_line_could_break_" * 3
QUICK = {"bagged-mars": ["--n-estimators", "3"], "garrote-mars": ["--n-estimators", "3"]}

# The report allows no script, so a second page holds it in frames and measures it.
MEASURE = """
<body><script>
const pages = PAGES;
const jobs = Object.keys(pages).flatMap(name => [1200, 380].map(width => new Promise(done => {
  const frame = Object.assign(document.createElement("iframe"), {width, srcdoc: pages[name]});
  frame.onload = () => {
    const page = frame.contentDocument, root = page.documentElement;
    done({
      name, width,
      overflow: root.scrollWidth - root.clientWidth,
      images: [...page.images].map(image => image.naturalWidth),
      injected: page.querySelectorAll("i, script").length,
      title: page.querySelector("h1").textContent,
      sections: [...page.querySelectorAll("nav a")].map(
        link => page.querySelector(link.getAttribute("href")).offsetHeight),
    });
  };
  document.body.append(frame);
})));
Promise.all(jobs).then(found => { document.body.textContent = JSON.stringify(found); });
</script>
"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """Each method's page for a file with 50 columns and troublesome names; half classify."""
    folder, (X, y) = tmp_path_factory.mktemp("report"), mixed(150)
    X = X.rename(columns={"age": LONG, "city": MARKUP, "smoker": "喫煙\x01"}).replace(
        "Lima", MARKUP
    )
    noise = pd.DataFrame(np.random.default_rng(1).random((150, 44))).add_prefix("measurement ")
    noise = noise.mask(noise < 0.005)
    written = {}
    for at, method in enumerate(METHODS):
        target = np.where(y > y.median(), MARKUP, "short") if at % 2 else y
        X.join(noise).assign(**{TARGET: target}).to_csv(folder / "table.csv", index=False)
        arguments = [method, folder / "table.csv", "--target", TARGET, "--folds", 2]
        arguments += ["--report", folder / "page.html", *QUICK.get(method, [])]
        result = CliRunner().invoke(main, ["fit", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0, result.stderr
        written[method] = (folder / "page.html").read_text(encoding="utf-8")
    return written


@pytest.mark.parametrize("method", METHODS)
def test_a_page_needs_nothing_else_and_keeps_names_as_text(pages, method):
    page = pages[method]
    assert "<i " not in page and "<script" not in page
    assert MARKUP in html.unescape(page)
    for address in re.findall(r'(?:src|href)="([^"]*)"', page):
        assert address.startswith(("#", "data:image/svg+xml;base64,"))
        assert b"<script" not in base64.b64decode(address.partition(",")[2])


@pytest.mark.parametrize("method", METHODS)
def test_long_names_and_long_tables_are_folded(pages, method):
    unfolded = re.sub("(?s)<details>.*?</details>", "", pages[method])
    assert LONG not in re.search("(?s)<pre.*?</pre>", unfolded)[0]
    assert max(table.count("<tr>") for table in unfolded.split("<table")) == 16


def test_a_long_range_of_time_stamps_is_given_in_days():
    stamps = pd.Timestamp("2024-01-01 18:30") + pd.to_timedelta(np.arange(40), "D")
    X, y = pd.DataFrame({"seen": stamps}), pd.Series(np.arange(40.0))
    assert "2024-01-01 to 2024-02-09<" in render_report(MARSRegressor().fit(X, y), X, y)


@pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
def test_every_page_fits_a_desktop_and_a_phone(pages, tmp_path):
    harness = MEASURE.replace("PAGES", json.dumps(pages).replace("<", "\\u003c"))
    (tmp_path / "measure.html").write_text(harness)
    dom = open_in_chromium(tmp_path / "measure.html", "--dump-dom", "--virtual-time-budget=20000")
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert len(found) == 2 * len(METHODS)
    for page in found:
        assert page["overflow"] == page["injected"] == 0, page
        assert len(page["images"]) >= 3 and min(page["images"]) > 300, page
        assert len(page["sections"]) == 5 and min(page["sections"]) > 100, page
        assert page["title"] == f"Predicting {TARGET}"


def validated_page(estimator, X, y, **per_row):
    validation = cross_validate(estimator, plan_trial(estimator, X, y, per_row, 3))
    return render_report(estimator.fit(X, y, **per_row), X, y, validation), validation


def test_the_page_gives_the_summary_the_score_and_the_gaps():
    model, (X, y) = MARSRegressor(), mixed()
    page, validation = validated_page(model, X, y)
    assert model.summary() in html.unescape(page)
    assert f"<strong>{np.sqrt(np.mean((y - validation.predictions) ** 2)):.4g}</strong>" in page
    assert f"{X.isna().sum().sum()} gaps" in page
    assert 'class="verdict good"' in page
    assert not pyplot.get_fignums()


def test_the_table_of_classes_counts_weighted_rows():
    X, y = mixed()
    y, weights = (y > y.median()).rename("high"), np.arange(len(y)) % 3
    page, validation = validated_page(MARSClassifier(), X, y, sample_weight=weights)
    predicted = validation.predictions[:, 1] > 0.5
    counts = pd.crosstab(y, predicted, weights, aggfunc="sum").to_numpy().tolist()
    table = re.search('<table id="classes">(.*?)</table>', page, re.DOTALL)[1]
    rows = [re.findall("<td[^>]*>(.*?)</td>", row) for row in table.split("<tr>")[2:]]
    assert [list(map(int, row[-2:])) for row in rows] == counts
    assert rows[1][2] == f"{counts[1][1] / sum(counts[1]):.1%}"


def test_a_model_of_noise_or_with_no_validation_is_marked_as_doubtful():
    X, y = mixed(80)
    X, y = X[["age", "constant"]], y.sample(frac=1, random_state=0, ignore_index=True)
    assert 'class="verdict doubtful"' in validated_page(MARSRegressor(), X, y)[0]
    page = render_report(MARSRegressor().fit(X, y), X, y)
    assert "was not validated" in page and "No gaps" in page
