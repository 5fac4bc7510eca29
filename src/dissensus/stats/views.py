"""How each person's answers depart from the population's: a regression with random effects.

    logits(person, item) = z + Σ over the person's traits of (bias + sharpness · z + vector · themes(item))

z holds the population's logits. A trait is a person's identity or one value of their profile. The themes are
the leading principal components of the encoder's vectors. Every effect is shrunk towards zero, so someone with
few answers stays near their profile, and a profile that says nothing stays near the population.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dissensus.core.units import Floats, Rows
from dissensus.stats.regression import log_loss, most_probable

THEMES = 24
_ENOUGH = 45_000  # past half this many answers, one held-out third chooses as well as all three do
_MOST_TILT = 0.7
_SHARPNESS = 0.25  # its prior's width, beside a bias's


class Widths(NamedTuple):
    """Standard deviations of the priors."""

    bias: float = 0.6
    vector: float = 0.2
    profile: float = 0.3  # times a person's


# Where the data cannot tell them apart, the first is taken.
_TRIED = {"bias": (0.6, 0.05, 0.2, 1, 2), "vector": (0.0, 0.2, 0.6, 2, 6, 20), "profile": (1, 0.03, 0.3, 3)}


@dataclass(frozen=True)
class Asked:
    """People asked about units, a row for each pair."""

    logits: Floats  # the population's
    themes: Floats
    who: Rows  # a row of `traits`
    traits: csr_array  # a row for each person, with a one for each of their traits
    exclusive: bool

    def only(self, rows: NDArray[np.bool_]) -> "Asked":
        return Asked(self.logits[rows], self.themes[rows], self.who[rows], self.traits, self.exclusive)


def theme_axes(vectors: Floats) -> Floats:
    """A matrix from vectors, with a one appended, to themes whose variances add up to one."""
    vectors = vectors[:: len(vectors) // 5000 + 1]
    centre = vectors.mean(0)
    variances, axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre) / len(vectors))
    # Halfway to equal variances: after fine-tuning, the first component, which is the label itself, has most.
    spreads = np.sqrt(variances[-THEMES:].clip(min=1e-6 * variances[-1] + 1e-12))
    axes = axes[:, -THEMES:] / np.sqrt(spreads * spreads.sum())
    return np.vstack([axes, -centre @ axes])


def themes_of(vectors: Floats, axes: Floats) -> Floats:
    return np.asarray(vectors @ axes[:-1] + axes[-1])


def personal_logits(asked: Asked, effects: Floats) -> Floats:
    """`effects` holds, for each trait and option: the sharpness, the bias, and then the vector."""
    return _Design(asked).logits(effects)


def fit_effects(
    asked: Asked, given: Floats, items: Rows, personal: NDArray[np.bool_], ordered: bool, seed: int
) -> Floats:
    """The most probable effects. `personal` marks the traits that are identities. The priors' widths are those
    that best predict held-out items and, for profiles, held-out people."""
    rng = np.random.default_rng(seed)
    thirds = {"items": rng.permutation(items.max() + 1)[items] % 3}
    thirds["people"] = rng.permutation(asked.who.max() + 1)[asked.who] % 3
    widths = Widths()
    for name, tried in _TRIED.items():
        if name == "profile" and personal.all():
            continue
        choices, losses = [widths._replace(**{name: width}) for width in tried], np.zeros(len(tried))
        for third in range(np.clip(_ENOUGH // len(given), 1, 3)):
            held = thirds["people" if name == "profile" else "items"] == third
            taught, tested = _Design(asked.only(~held)), _Design(asked.only(held))
            fits = (_fit(taught, given[~held], personal, ordered, choice) for choice in choices)
            losses += [log_loss(tested.logits(fit), given[held], asked.exclusive)[0] for fit in fits]
        widths = choices[losses.round(6).argmin()]
    return _fit(_Design(asked), given, personal, ordered, widths)


def own_effects(asked: Asked, effects: Floats) -> Floats:
    """Each person's effects with their profile's taken in, so that their name alone is enough to ask them."""
    own = _summed(asked.traits, effects)
    # Sharpness that everyone shares only shows that the encoder knows its training items.
    own[:, 0] -= np.average(own[:, 0], axis=0, weights=np.bincount(asked.who, minlength=len(own)))
    return own


def _summed(traits: csr_array, effects: Floats) -> Floats:
    return np.asarray(traits @ effects.reshape(len(effects), -1)).reshape(-1, *effects.shape[1:])


def tilt_for(logits: Floats, given: Floats) -> Floats:
    """What to add to each option's logit, so that it leads about as often as people gave it. The likeliest
    option alone would give the common label more often than anyone does."""
    tilt, counts = np.zeros(given.shape[1]), given.sum(0).round().astype(int)
    for option in [*np.argsort(counts, kind="stable")] * 3:
        behind = np.delete(logits + tilt, option, axis=1).max(1) - logits[:, option]
        least, most = np.r_[-np.inf, np.sort(behind), np.inf][counts[option] + np.arange(2)]
        tilt[option] = np.clip(np.clip(0, least + 1e-9, most), -_MOST_TILT, _MOST_TILT)
    return tilt


class _Design:
    """The regression's matrices. A row touches one person's weights alone, so they are sparse."""

    def __init__(self, asked: Asked) -> None:
        self.asked = asked
        self.centred = asked.logits - asked.exclusive * asked.logits.mean(1, keepdims=True)
        ones = np.ones((len(asked.who), 1))
        self.people, self.features = self._by_person(ones), self._by_person(np.hstack([ones, asked.themes]))

    def _by_person(self, values: Floats) -> csr_array:
        rows, width = values.shape
        columns = self.asked.who[:, None] * width + np.arange(width)
        parts = values.ravel(), columns.ravel(), np.arange(rows + 1) * width
        return csr_array(parts, (rows, self.asked.traits.shape[0] * width))

    def logits(self, effects: Floats) -> Floats:
        own = _summed(self.asked.traits, effects)
        shift = self.features @ own[:, 1:].reshape(-1, effects.shape[2])
        return np.asarray(self.asked.logits + self.centred * own[self.asked.who, 0] + shift)

    def gradient(self, slopes: Floats) -> Floats:
        """Of the effects, from that of the logits."""
        people, options = self.asked.traits.shape[0], slopes.shape[1]
        own = np.hstack(
            [self.people.T @ (slopes * self.centred), (self.features.T @ slopes).reshape(people, -1)]
        )
        return np.asarray(self.asked.traits.T @ own).reshape(self.asked.traits.shape[1], -1, options)


def _fit(
    design: _Design, given: Floats, personal: NDArray[np.bool_], ordered: bool, widths: Widths
) -> Floats:
    options = given.shape[1]
    by_trait = np.where(personal, 1, widths.profile)
    by_feature = np.array(
        [_SHARPNESS * widths.bias, widths.bias, *[widths.vector] * design.asked.themes.shape[1]]
    )
    scale = np.outer(by_trait, by_feature)[..., None]
    # On a scale, one more weight moves all the points up or down together.
    basis = np.vstack([np.eye(options), *[np.linspace(-2, 2, options)] * ordered])

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, slopes = log_loss(design.logits(scale * weights @ basis), given, design.asked.exclusive)
        return value, scale * design.gradient(slopes) @ basis.T

    return np.asarray(scale * most_probable(loss, (*scale.shape[:2], len(basis))) @ basis)
