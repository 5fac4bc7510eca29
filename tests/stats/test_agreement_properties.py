"""Every statistic on seeded random tables: against other packages, and under changes that must not matter."""

import json
from collections import Counter
from itertools import combinations, permutations

import krippendorff
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats import inter_rater

from dissensus import agree

SEEDS = range(6)
LEVELS = ("nominal", "ordinal", "interval", "ratio")


def matrix(seed, people=4, missing=0.3):
    """Items x annotators, with NaN for no answer."""
    rng = np.random.default_rng(seed)
    shape, kinds = (int(rng.integers(8, 40)), people), int(rng.integers(2, 6))
    values = np.where(
        rng.random(shape) < 0.6, rng.integers(kinds, size=(shape[0], 1)), rng.integers(kinds, size=shape)
    )
    return np.where(rng.random(shape) < missing, np.nan, values)


def long(values, spell=str):
    rows = [(f"i{i}", f"a{a}", spell(int(v))) for (i, a), v in np.ndenumerate(values) if not np.isnan(v)]
    return pl.DataFrame(rows, ["item", "annotator", "label"], orient="row")


def as_set(value):
    return json.dumps([label for bit, label in enumerate(["a", "a > b", "c"]) if value >> bit & 1])


def as_spans(value):
    return json.dumps([{"start": value, "end": value + 3, "label": "xy"[value % 2]}][:value])


def figures(tree, path=()):
    """Every figure in a result, by its path."""
    if isinstance(tree, dict) and "value" in tree:
        yield path, tree
    elif isinstance(tree, dict | list):
        for key, inner in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from figures(inner, (*path, key))


def numbers(result):
    ends = ("value", "low", "high")
    return {(*path, end): figure.get(end) for path, figure in figures(result.to_dict()) for end in ends}


KINDS = [*((level, str) for level in LEVELS), ("set", as_set), (None, as_spans)]


@pytest.mark.parametrize("seed", SEEDS[:3])
@pytest.mark.parametrize(("level", "spell"), KINDS)
def test_row_order_and_ids_do_not_matter(seed, level, spell):
    frame = long(matrix(seed), spell).with_columns(text=pl.lit("twelve chars"))
    shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
    assert (
        agree(shuffled, level=level, detail=True).to_dict()
        == agree(frame, level=level, detail=True).to_dict()
    )
    renamed = frame.with_columns(pl.col("item", "annotator").hash().cast(pl.String))
    assert numbers(agree(renamed, level=level)) == pytest.approx(numbers(agree(frame, level=level)), abs=1e-8)


@pytest.mark.parametrize("seed", SEEDS)
def test_label_names_do_not_matter(seed):
    values = matrix(seed)
    expected = numbers(agree(long(values), detail=True))
    assert numbers(agree(long(values, "qzamb".__getitem__), detail=True)) == pytest.approx(expected, abs=1e-8)
    expected = numbers(agree(long(values), level="interval"))
    assert numbers(agree(long(1e9 - 7 * values), level="interval")) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(("level", "spell"), KINDS)
def test_every_interval_holds_its_value_even_on_tiny_tables(level, spell):
    for seed in range(12):
        frame = long(matrix(seed, people=2 + seed % 3)[: 2 + seed % 4], spell).with_columns(
            text=pl.lit("twelve chars")
        )
        for path, figure in figures(agree(frame, level=level, detail=True).to_dict()):
            if figure["value"] is None:
                assert figure["reason"], path
            else:
                assert figure["low"] <= figure["value"] <= figure["high"] <= 1, path
                assert figure["low"] < figure["high"], path


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("level", LEVELS)
def test_alpha_equals_the_krippendorff_package(seed, level):
    values = matrix(seed)
    expected = krippendorff.alpha(values.T, level_of_measurement=level)
    assert agree(long(values), level=level).questions["label"].alpha.value == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_kappas_equal_statsmodels(seed):
    values = matrix(seed, missing=0).astype(int)
    q = agree(long(values)).questions["label"]
    assert q.fleiss_kappa.value == pytest.approx(
        inter_rater.fleiss_kappa(inter_rater.aggregate_raters(values)[0])
    )
    two = agree(long(values[:, :2]), level="ordinal").questions["label"]
    square = np.zeros((5, 5))
    np.add.at(square, tuple(values[:, :2].T), 1)
    for name, weights in [
        ("cohen_kappa", None),
        *((f"weighted_kappa_{w}", w) for w in ("linear", "quadratic")),
    ]:
        expected = inter_rater.cohens_kappa(square, wt=weights)
        assert getattr(two, name).value == pytest.approx(expected.kappa)
    assert two.standard_errors["cohen_kappa"] == pytest.approx(inter_rater.cohens_kappa(square).std_kappa)


@pytest.mark.parametrize("seed", SEEDS)
def test_congers_kappa_and_the_pairs(seed):
    values = matrix(seed, missing=0).astype(int)
    result = agree(long(values), detail=True)
    shares = [np.bincount(column, minlength=5) / len(column) for column in values.T]
    chance = np.mean([a @ b for a, b in permutations(shares, 2)])
    raw = [np.mean(a == b) for a, b in combinations(values.T, 2)]
    assert result.questions["label"].cohen_kappa.value == pytest.approx(
        (np.mean(raw) - chance) / (1 - chance)
    )
    assert [pair.agreement["label"] for pair in result.pairs] == pytest.approx(raw)
    kappas = [cohen_kappa_score(a, b) for a, b in combinations(values.T, 2)]
    assert [pair.cohen_kappa["label"] for pair in result.pairs] == pytest.approx(kappas)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_ceiling_equals_leaving_each_answer_out(seed):
    values, compared = matrix(seed, people=6), []
    for (item, who), own in np.ndenumerate(values):
        others = Counter(v for v in np.delete(values[item], who) if not np.isnan(v)).most_common()
        if not np.isnan(own) and others and (len(others) == 1 or others[0][1] > others[1][1]):
            compared.append((who, own, others[0][0]))
    who, own, majority = np.array(compared, int).T
    q = agree(long(values), detail=True).questions["label"]
    expected = np.mean(own == majority), f1_score(majority, own, average="macro")
    assert (q.ceiling.accuracy.value, q.ceiling.macro_f1) == pytest.approx(expected)
    assert [s.accuracy.value for s in q.each_annotator] == pytest.approx(
        [np.mean((own == majority)[who == a]) for a in range(6)]
    )
