import random
from itertools import combinations

import pytest

from dissensus.corpus.duplicates import NEAR, duplicate_groups, repeats_of, wording

LONG = "We will keep investing in the schools that our children need to get ahead."


@pytest.mark.parametrize(
    ("one", "other", "same", "near"),
    [
        ("We can't wait.", "  we can’t WAIT", True, True),
        ("Café health-care", "Cafe\u0301 health care!", True, True),
        (LONG, LONG.replace("children", "kids"), False, True),
        (LONG, "And so " + LONG, False, True),
        (
            "我们认为这项政策对农民和小商贩都非常有利而且应该继续",
            "我们认为这项政策对农民和小商贩都非常有利而且应该继续下去",
            False,
            True,
        ),
        ("I support the war.", "I oppose the war.", False, False),
        ("दिल", "दाल", False, False),
        ("great 👍", "great 👎", False, False),
        ("?", "!", False, False),
        ("", "a", False, False),
    ],
)
def test_which_texts_are_duplicates(one, other, same, near):
    assert repeats_of([one], [other], near=False).tolist() == [same]
    assert repeats_of([one], [other]).tolist() == [near]


def test_finds_what_comparing_all_pairs_finds_in_any_order():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(500)]
    texts = []
    for _ in range(150):
        text = rng.choices(words, k=rng.randint(6, 20))
        texts += [" ".join(text), " ".join([*text[rng.randint(1, 3) :], rng.choice(words)])]
    runs = [{key[i : i + 4] for i in range(len(key) - 3)} for key in map(wording, texts)]
    pairs = list(combinations(range(len(texts)), 2))
    truth = {(a, b) for a, b in pairs if len(runs[a] & runs[b]) / len(runs[a] | runs[b]) >= NEAR}
    groups = duplicate_groups(texts)
    assert 30 < len(truth) < 150
    assert {(a, b) for a, b in pairs if groups[a] == groups[b]} == truth
    assert duplicate_groups(texts[::-1]).tolist() == groups[::-1].tolist()


def test_no_texts():
    assert repeats_of([], []).tolist() == []
