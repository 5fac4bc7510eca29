import numpy as np
import polars as pl
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

from dissensus.core.question import Question
from dissensus.stats.stand_in import stand_in

OPTIONS = ("1", "2", "3", "5")


def panel(table):
    rows = [(str(i), f"annotator-{j}", 1, v) for i, row in enumerate(table) for j, v in enumerate(row) if v]
    return pl.DataFrame(rows, ["item", "annotator", "revision", "value"], orient="row")


@pytest.mark.parametrize("kind", ["choice", "scale"])
@pytest.mark.parametrize(("skill", "passes"), [(0.9, True), (0.62, None), (0.2, False)])
def test_follows_the_paper_step_by_step(kind, skill, passes):
    rng = np.random.default_rng(0)
    truth = rng.choice(OPTIONS, (200, 1))
    table = np.where(
        rng.random((200, 7)) < [*np.linspace(0.4, 0.9, 6), skill], truth, rng.choice(OPTIONS, (200, 7))
    )
    people, model = np.where(rng.random((200, 6)) < 0.6, table[:, :6], ""), table[:, 6]

    def score(value, rest):
        gaps = int(value) - np.array(rest, int)
        return np.mean(gaps == 0) if kind == "choice" else -np.sqrt(np.mean(gaps**2))

    p, advantage = [], []
    for j in range(6):
        rows = [
            (row[j], said, [v for v in np.delete(row, j) if v])
            for row, said in zip(people, model, strict=True)
        ]
        own, theirs = np.array([(score(a, rest), score(b, rest)) for a, b, rest in rows if a and rest]).T
        p.append(ttest_1samp(1 * (own >= theirs) - (theirs >= own), 0.15, alternative="less").pvalue)
        advantage.append(np.mean(theirs >= own))
    beaten = multipletests(p, 0.05, "fdr_by")[0]
    said = {str(item): value for item, value in enumerate(model.tolist())}
    found = stand_in(panel(people.tolist()), said, Question("q", kind, OPTIONS), 0.15)
    assert [c.p for c in found.annotators] == pytest.approx(p)
    assert [c.beaten for c in found.annotators] == beaten.tolist()
    assert (found.winning_rate.value, found.advantage.value) == pytest.approx(
        (beaten.mean(), np.mean(advantage))
    )
    assert found.passes == (beaten.mean() >= 0.5 if passes is None else passes)


@pytest.mark.parametrize(
    ("kind", "value", "wrong"),
    [
        ("choice", "a", None),
        ("multi", '["a", "b"]', '["a"]'),
        ("multi", "[]", '["a"]'),
        ("spans", '[{"start": 0, "end": 4, "label": "a"}]', '[{"start": 1, "end": 4, "label": "a"}]'),
    ],
)
def test_a_copy_passes_and_a_wrong_or_silent_model_fails(kind, value, wrong):
    def passes(said, items=30):
        said = dict.fromkeys(map(str, range(items)), said)
        return stand_in(panel([[value] * 3] * 30), said, Question("q", kind), 0.1).passes

    assert (passes(value), passes(wrong), passes(value, 29)) == (True, False, None)
