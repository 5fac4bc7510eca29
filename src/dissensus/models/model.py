"""A trained model: what it makes of texts, and what each person would then say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray

from dissensus.core.focus import Passage
from dissensus.core.units import Floats, Rows, starts_of, units_of
from dissensus.models.about import About
from dissensus.models.net import Net, in_batches
from dissensus.models.people import Profile
from dissensus.stats.regression import chances_of
from dissensus.stats.tallies import chosen
from dissensus.stats.views import Asked, personal_logits, themes_of

AXES, TILT = "axes", "tilt"


@dataclass(frozen=True)
class Reading:
    """What a model makes of some items on one question, before anyone in particular is asked."""

    place: int  # of the question in the model
    starts: Rows  # of each item's units, and then their end
    logits: Floats  # for each net, unit and option
    themes: Floats  # for each item

    def only(self, items: Sequence[int] | Rows) -> "Reading":
        starts = np.cumsum([0, *np.diff(self.starts)[items]])
        return Reading(self.place, starts, self.logits[:, units_of(self.starts, items)], self.themes[items])


@dataclass(frozen=True)
class Model:
    about: About
    nets: Sequence[Net]  # one, or one for each member
    views: Mapping[str, Floats] = field(default_factory=dict)  # the themes' axes, and each question's effects

    @torch.inference_mode()
    def read(self, passages: Sequence[Passage]) -> list[Reading]:
        """A reading for each question. A text is encoded once, however many people are then asked."""
        axes = self.views.get(AXES, np.zeros((self.nets[0].head.in_features + 1, 0)))
        themes: dict[Passage, Floats] = {}
        logits: dict[tuple[int, Passage], Floats] = {}
        for batch in in_batches(passages, "Predicting"):
            outputs = [net.eval()(net.encode(batch)) for net in self.nets]
            themes.update(zip(batch, themes_of(outputs[0].vectors.cpu().numpy(), axes), strict=True))
            for place in range(len(self.about.taught)):
                together = torch.stack([output.logits[place] for output in outputs]).cpu().numpy()
                parts = np.split(together, self.starts(place, batch)[1:-1], axis=1)
                logits.update({(place, passage): part for passage, part in zip(batch, parts, strict=True)})
        by_item = np.array([themes[passage] for passage in passages]).reshape(len(passages), axes.shape[1])
        return [
            Reading(
                place,
                self.starts(place, passages),
                np.hstack([np.empty((len(self.nets), 0, size)), *(logits[place, p] for p in passages)]),
                by_item,
            )
            for place, size in enumerate(self.nets[0].sizes)
        ]

    def starts(self, place: int, passages: Sequence[Passage]) -> Rows:
        return starts_of(self.about.taught[place].question, self.about.texts(place, passages))

    def chances(self, reading: Reading, profile: Profile | None = None) -> Floats:
        """Each option's probability on each unit: for one person or profile, or else for the population."""
        units = np.arange(reading.starts[-1])
        return self.answers(reading, [profile or {}], units, np.zeros_like(units))

    def given(self, place: int, chances: Floats, known: NDArray[np.bool_] | bool = False) -> Floats:
        """A one for each option that it gives. `known` marks the rows of people whom it met."""
        taught = self.about.taught[place]
        tilt = np.reshape(known, (-1, 1)) * self.views.get(f"{place} {TILT}", 0)
        return chosen(chances * np.exp(tilt), taught.exclusive, taught.cut)

    def answers(self, reading: Reading, profiles: Sequence[Profile], units: Rows, who: Rows) -> Floats:
        """Probabilities for pairs of a unit and a place in `profiles`."""
        about = self.about
        if about.recipe.views != "profile":
            profiles = [*map(about.people.in_person, profiles)]
        exclusive, traits = about.taught[reading.place].exclusive, about.people.matrix(profiles)
        logits = reading.logits[:, units]
        if about.members:  # those who have the most in common with a person speak for them
            common = np.array([traits[:, list(member.traits)].sum(1) for member in about.members])
            weights = (common == common.max(0))[:, who, None]
            return np.asarray((weights * chances_of(logits, exclusive)).sum(0) / weights.sum(0))
        if (effects := self.views.get(str(reading.place))) is None or not traits.nnz:
            return chances_of(logits[0], exclusive)
        themes = reading.themes[np.searchsorted(reading.starts, units, "right") - 1]
        return chances_of(
            personal_logits(Asked(logits[0], themes, who, traits, exclusive), effects), exclusive
        )
