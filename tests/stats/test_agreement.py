import json

import polars as pl
import pytest

from dissensus import agree


def only(data, **options):
    (question,) = agree(data, **options).questions.values()
    return question


def table(*items):
    rows = [(str(i), f"A{a}", str(label)) for i, labels in enumerate(items) for a, label in enumerate(labels)]
    return pl.DataFrame(rows, ["item", "annotator", "label"], orient="row")


def near(value):
    return pytest.approx(value, abs=1e-6)


def test_textbook_tables(shared):
    checked = 0
    for name, case in json.loads((shared / "agreement/expected.json").read_text()).items():
        for key, expected in case["values"].items():
            if key == "class_priors":
                continue
            figure, level = key.removesuffix("_se"), "ordinal"
            if figure in ("alpha_masi", "alpha_jaccard"):
                level = "set"
            elif figure.startswith("alpha_"):
                figure, level = figure.split("_")
            q = only(shared / "agreement" / name, level=level)
            found = q.standard_errors[figure] if key.endswith("_se") else getattr(q, figure).value
            assert found == near(expected), (name, key)
            checked += 1
    assert checked == 31


def test_real_data(shared):
    assert only("beliefs").alpha.value == near(0.194972)
    assert only(shared / "lewidi/HS-Brexit_train.json").alpha.value == near(0.345724)
    sbic = agree(shared / "sbic/SBIC.v2.dev.csv", item="HITId", annotator="WorkerId", label="offensiveYN")
    assert (sbic.answers, sbic.annotators, sbic.items) == (12_325, 198, 4_673)
    assert sbic.questions["offensiveYN"].alpha.value == near(0.584082)
