"""A model's hits and misses on each item. Every score is a function of their sums over items."""

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr, xlogy

from dissensus.core.question import Question, number
from dissensus.core.units import Floats, Rows, Said, exclusive

BINS = 10
Tallies = dict[str, Floats]  # the first axis of each is the items


@dataclass(frozen=True)
class Forecast:
    """What a model says on one question, in the shape of what was said."""

    chances: Floats  # the population's, on each unit
    answers: Floats  # for each answer, those of whoever gave it
    chosen: Floats  # one for each option that it gives, on each unit
    chosen_answers: Floats
    sets: Floats | None = None  # of a multilabel model, which options it expects someone to give


def chosen(chances: Floats, one: bool, cut: float = 0.5) -> Floats:
    """The likeliest option, or else all that reach the cut."""
    return np.eye(chances.shape[1])[chances.argmax(1)] if one else (chances >= cut).astype(np.float64)


def points(question: Question) -> Floats:
    """A scale's options as numbers, or as their places where some are words."""
    sizes = [number(option) for option in question.options]
    return np.arange(1.0, len(sizes) + 1) if None in sizes else np.array(sizes, float)


def constant(said: Said, labels: Floats, shares: Floats) -> Forecast:
    """The majority baseline: the commonest label for every item, with the mean shares as its probabilities."""
    usual, units, answers = chosen(labels[None], True), (len(said.labels), 1), (len(said.units), 1)
    return Forecast(
        np.tile(shares, units), np.tile(shares, answers), np.tile(usual, units), np.tile(usual, answers)
    )


def tallies_of(said: Said, forecast: Forecast) -> Tallies:
    one, question = exclusive(said.question), said.question
    rows = {
        **_matches("", said.labels, forecast.chosen),
        "soft": _distances(said.shares, forecast.chances, one),
        "bins": _bins(said.shares, forecast.chances, one),
    }
    if forecast.sets is not None:
        rows["sets"] = _matches("", np.ceil(np.fmax(said.shares, said.labels)), forecast.sets)["counts"]
    if question.kind == "scale":
        gaps = np.abs((said.shares - forecast.chances).cumsum(1)[:, :-1]) @ np.abs(np.diff(points(question)))
        rows["wasserstein"] = _counted(gaps)
    if question.kind == "scale" or said.positive:
        values = (
            points(question)
            if question.kind == "scale"
            else np.array([option == said.positive for option in question.options], float)
        )
        rows["points"] = _counted(said.shares @ values, forecast.chances @ values)
    answers = answer_tallies(said, forecast) if len(said.given) else {}
    return summed(rows, said.items, len(said.sources)) | summed(
        answers, said.items[said.units], len(said.sources)
    )


def answer_tallies(said: Said, forecast: Forecast) -> Tallies:
    """Not yet summed: a row for each answer on each unit."""
    given, chances, one = said.given, forecast.answers, exclusive(said.question)
    found = _matches("annotator_", given, forecast.chosen_answers)
    found["annotator_soft"] = _distances(given, chances, one)
    if said.question.kind == "scale":  # the median is the guess that is nearest on average
        values = points(said.question)
        medians = values[(chances.cumsum(1) >= 0.5).argmax(1)]
        found["annotator_gap"] = _counted(np.abs(given @ values - medians) / np.ptp(values))
    if not one:
        found["annotator_gap"] = _counted(np.abs(given - forecast.chosen_answers).mean(1))
    return found


def ceiling_tallies(said: Said) -> Tallies:
    """Each answer as a prediction of what most of the others on its item said."""
    others, voters = said.votes[said.units] - said.given, said.voters[said.units, None] - 1
    if exclusive(said.question):
        leads = others == others.max(1, keepdims=True)
        majority = np.where((leads.sum(1, keepdims=True) == 1) & (voters > 0), leads, np.nan)
    else:
        majority = np.where(2 * others == voters, np.nan, 2 * others > voters)
    return summed(_matches("annotator_", majority, said.given), said.items[said.units], len(said.sources))


def summed(rows: Tallies, owners: Rows, size: int) -> Tallies:
    sums = {name: np.zeros((size, *values.shape[1:])) for name, values in rows.items()}
    for name, values in rows.items():
        np.add.at(sums[name], owners, values)
    return sums


def _counted(*columns: Floats) -> Floats:
    """A count of one and then the values, or zeros where the truth is unknown."""
    rows = np.stack([np.ones(len(columns[0])), *columns], axis=1)
    return np.where(np.isnan(rows).any(1, keepdims=True), 0, rows)


def _matches(prefix: str, truth: Floats, given: Floats) -> Tallies:
    """For each option its hits, predictions and true labels; and whether the whole label is right."""
    known = np.isfinite(truth)
    truth, given = np.nan_to_num(truth), given * known
    right = np.where(known.any(1), (truth == given).all(1), np.nan)
    return {
        f"{prefix}counts": np.stack([truth * given, given, truth], axis=1),
        f"{prefix}right": _counted(right),
    }


def _distances(shares: Floats, chances: Floats, one: bool) -> Floats:
    """Cross-entropy, Manhattan distance and Jensen-Shannon divergence. Each option of a set is a distribution
    over yes and no, and the options are averaged."""
    p, q = (x[:, None] if one else np.stack([x, 1 - x], axis=2) for x in (shares, chances))
    middle = (p + q) / 2
    parts = -xlogy(p, q), np.abs(p - q), (rel_entr(p, middle) + rel_entr(q, middle)) / 2
    return _counted(*(part.sum(2).mean(1) for part in parts))


def _bins(shares: Floats, chances: Floats, one: bool) -> Floats:
    """By the probability of the likeliest option, or of each in a set: a count, that probability, and the
    share of people who gave the option."""
    if one:
        best = chances.argmax(1)[:, None]
        shares, chances = np.take_along_axis(shares, best, 1), np.take_along_axis(chances, best, 1)
    bins = np.zeros((len(shares), BINS, 3))
    for share, chance in zip(shares.T, chances.T, strict=True):
        bins[np.arange(len(bins)), np.minimum(chance * BINS, BINS - 1).astype(int)] += _counted(chance, share)
    return bins
