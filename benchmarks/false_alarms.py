"""How often `diagnose` and `audit` report what is not there, and find what is, on simulated annotators.

python benchmarks/false_alarms.py [RUNS]
"""

import sys

import numpy as np
import polars as pl

import dissensus

NOTHING = {
    "equal skill": {},
    "30 items": {"items": 30},
    "4 annotators": {"people": 4},
    "unequal skill": {"skill": (0.2, 0.95)},
    "unequal skill, 1,000 items": {"skill": (0.2, 0.95), "items": 1000},
    "one careless": {"careless": 1},
    "three careless, rare label": {"careless": 3, "skew": 9, "items": 300},
    "hard items, four labels": {"hard": 0.3, "labels": 4, "skill": (0.4, 0.95)},
    "sparse": {"people": 40, "items": 400, "overlap": 3, "skill": (0.2, 0.95)},
    "two answers an item": {"items": 400, "overlap": 2, "skill": (0.4, 0.95)},
    "four questions": {"questions": 4},
    "strict to lenient": {"lean": 2, "items": 500, "skill": (0.5, 0.8)},
    "strict to lenient, sparse": {"lean": 2, "people": 60, "items": 1000, "overlap": 4, "skill": (0.5, 0.8)},
}
SOMETHING = {
    "7, 2 and a careless one": {"minority": 2, "careless": 1},
    "the same on 50 items": {"minority": 2, "careless": 1, "items": 50},
    "the same, four labels": {"minority": 2, "careless": 1, "labels": 4},
    "5, 3 and one, 4 questions": {"people": 9, "minority": 3, "careless": 1, "questions": 4, "split": 0.25},
    "3 and 3 on 15% of items": {"people": 6, "minority": 3, "split": 0.15, "items": 300},
    "28 and 12, sparse": {"people": 40, "minority": 12, "items": 600, "overlap": 5},
}


def simulate(seed, people=10, items=100, overlap=None, labels=2, questions=1, skill=(0.85, 0.85), **traits):
    """An annotator gives their view of an item with the chance `skill`, and otherwise guesses. The first
    `minority` view a `split` share of items differently. The last `careless` guess on 60% more."""
    random, trait = np.random.default_rng(seed), lambda name, usual=0: traits.get(name, usual)
    overlap = overlap or people
    item = np.repeat(np.arange(items), overlap)
    who = random.random((items, people)).argsort(axis=1)[:, :overlap].ravel()
    knows = random.uniform(*skill, people) * np.where(np.arange(people) < people - trait("careless"), 1, 0.4)
    knows = knows[who] * np.where(random.random(items) < trait("hard"), 0.2, 1)[item]
    habits = random.dirichlet(np.full(labels, trait("lean", 1e6)), people).cumsum(axis=1)[who]
    shares = np.geomspace(trait("skew", 1), 1, labels)
    columns = {"item": item, "annotator": [f"a{person:02}" for person in who]}
    for question in range(questions):
        view = random.choice(labels, items, p=shares / shares.sum())[item]
        view += (who < trait("minority")) & (random.random(items) < trait("split", 0.4))[item]
        guess = (habits < random.random((len(item), 1))).sum(axis=1)
        columns[f"q{question}"] = np.where(random.random(len(item)) < knows, view, guess) % labels
    profile = {
        name: random.integers(groups, size=people)[who] for name, groups in (("x", 2), ("y", 2), ("z", 3))
    }
    frame = pl.DataFrame(columns | profile)
    return dissensus.load(frame, label=list(columns)[2:], profile=list(profile))


def alarms(data):
    causes = dissensus.diagnose(data).questions.values()
    return [
        any(question.camps for question in causes),
        any(attribute.p <= 0.05 for question in causes for attribute in question.attributes.values()),
    ]


def finds(data, minority, careless=0, **_):
    people = dissensus.audit(data).annotators
    names, findings = [p.annotator for p in people], [p.finding for p in people]
    camps = sorted([names[:minority], names[minority : len(names) - careless]])
    return [
        np.mean(
            [sorted(question.camps) == camps for question in dissensus.diagnose(data).questions.values()]
        ),
        set(findings[:minority]) == {"different view"},
        "careless" in findings[:minority],
        [finding == "careless" for finding in findings]
        == [False] * (len(names) - careless) + [True] * careless,
    ]


def table(columns, designs, measure, runs):
    print(f"\n{'':30}" + "".join(f"{column:>19}" for column in columns))
    for name, design in designs.items():
        rates = np.mean([measure(simulate(seed, **design), design) for seed in range(runs)], axis=0)
        print(f"{name:30}" + "".join(f"{rate:19.1%}" for rate in rates), flush=True)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    table(["false camps", "false attribute"], NOTHING, lambda data, _: alarms(data), runs)
    columns = ["exact camps", "dissent found", "dissent blamed", "careless exact"]
    table(columns, SOMETHING, lambda data, design: finds(data, **design), runs // 2)
