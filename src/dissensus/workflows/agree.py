"""How much annotators agree."""

from typing import Unpack

from dissensus.core.annotations import Annotations
from dissensus.report.agreement import Agreement
from dissensus.stats.agreement import agreement, levels_for
from dissensus.stats.groups import columns_of, groups
from dissensus.stats.pairs import pairs
from dissensus.workflows.load import Data, Names, Options, load, names


def agree(
    data: Data,
    *,
    level: str | None = None,
    by: Names = None,
    detail: bool = False,
    **options: Unpack[Options],
) -> Agreement:
    """Agreement on each question and on whole rows, with 95% intervals.

    `level` is nominal, ordinal, interval, ratio or set, and by default follows each question's kind.
    `by` names hidden or profile columns to give answer distributions for. `detail` adds each pair of
    annotators, and each annotator against the others.
    """
    whole = load_at(data, level, options)
    levels = levels_for(whole, level)
    overall = agreement(whole, levels, detail=detail)
    if len(whole.questions) == 1:  # already counted
        items, people = next((q.items, q.annotators) for q in overall.questions.values())
    else:
        items, people = (whole.counted[name].drop_nulls().n_unique() for name in ("item", "annotator"))
    columns = columns_of(whole, names(by, split=False))
    return Agreement(
        items=items,
        annotators=people,
        answers=whole.counted.height,
        rounds=whole.counted_rounds,
        row=overall.row.figure,
        average_pairwise=overall.average_pairwise.figure,
        average_unanimous=overall.average_unanimous.figure,
        questions=overall.questions,
        pairs=pairs(whole.counted, list(levels)) if detail else None,
        groups=groups(whole, levels, columns) if columns else None,
        several_rounds=len(whole.rounds) > 1,
    )


def load_at(data: Data, level: str | None, options: Options) -> Annotations:
    """At the set level, `a|b` is two labels."""
    return load(data, **(options | Options(sets=True) if level == "set" else options))
