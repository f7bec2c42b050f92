"""A table of groups in words."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from math import exp

import numpy as np

from headcount._core.errors import InputError
from headcount._core.parameters import parameters_of
from headcount._core.questions import Choice, Question
from headcount._core.results import Columns, Table
from headcount._core.spelling import option, spelled
from headcount._core.wording import counted, listed, number, percent
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model.evidence import MOST_GROUPS
from headcount._groups.model.priors import PRIORS
from headcount._groups.model.sharing import Sharing
from headcount._groups.model.table import InUse, SerialGroups, Subtotals
from headcount._groups.pictures import draw_groups, draw_table
from headcount._inference.posterior import Posterior
from headcount._inference.sensitivity import sensitivity_of
from headcount._numerics.special import normal_reach
from headcount._output.answer import Answer, Picture, Section, explain
from headcount._output.explanation.distribution import summary_facts
from headcount._output.headline import Headline, headline, likely_range, rounding
from headcount._serials.api.serials import not_counted, repeat_rule
from headcount._serials.model.priors import MODELS

_MOST_NESTED, _MOST_NAMED = 200, 4
_ALLOWING = "Allowing for any numbering and for skipped numbers, about"


@explain.register
def explain_groups(groups: SerialGroups, prob: float) -> Answer:
    """Give the rows, their total, and what was seen, assumed and learnt, at the table's `prob`."""
    total, evidence, subtotals = _explain_total(groups), groups.evidence, _subtotals(groups)
    pictures = [Picture("Each group's estimate and interval.", partial(draw_groups, groups))]
    if subtotals and not groups.trend:
        caption = f"The sum for each {listed(list(subtotals.labels))}."
        pictures.insert(0, Picture(caption, partial(draw_table, subtotals)))
    within = f"{percent(groups.prob)} likely between low and high"
    plain = groups.numbering.first == groups.numbering.step == 1 and not evidence.firsts
    return replace(
        total,
        sections=[
            Section("Rows", [f"Each count is about the median, and {within}.", *_parts(groups)]),
            *total.sections,
            Section("Seen", list(_seen(groups))),
            Section("Numbering", list(_numbering(groups)), detail=plain),
            Section("Assumed", list(_assumed(groups))),
            Section("Learnt", list(_learnt(groups))),
            *_comparisons(groups),
        ],
        facts={
            "prob": groups.prob,
            "groups": len(groups),
            **total.facts,
            "subtotals": subtotals,
            "numbering": {"first": groups.numbering.first, "step": groups.numbering.step},
            "shared_counters": [
                {"rows": each.rows, "probability": each.probability, "running": each.running}
                for each in groups.sharings
            ],
            "missing_months": groups.missing_months.astype(str),
            "prior": groups.prior.describe(),
            "pooling": asdict(groups.pool.learnt) if groups.pooled else None,
            "repeats": evidence.repeats,
            "blanks": evidence.groups.row_counts.blanks,
            "skipped": evidence.groups.row_counts.skipped,
        },
        table=groups,
        pictures=pictures,
        shown=_nested(groups, subtotals) if subtotals else None,
        questions=[*groups.account.questions, *_counter_question(groups)],
        models=groups.models,
        methods=list(_methods(groups)),
        count_of_row=lambda row: None if row in groups.reasons else groups.posterior_of_row(row),
    )


@explain.register
def _explain_in_use(table: InUse, prob: float) -> Answer:
    interval = table.total.interval(table.prob)
    return Answer(
        headline(interval, "numbers", after=f"are in use in {counted(len(table), 'group')}"),
        facts={"prob": table.prob, "total": summary_facts(table.total, interval)},
        table=table,
        pictures=[Picture("How many are in use in each group.", partial(draw_table, table))],
        methods=list(_methods(table.issued)),
        count=table.total,
    )


def _explain_total(groups: SerialGroups) -> Answer:
    """Return the first sentences, the figures of both totals, and what else to say of them."""
    where = counted(len(groups), "group")
    try:
        total, in_use = groups.total, groups.in_use
    except InputError as error:
        sections = [Section("Total", [str(error)])]
        return Answer(f"There is no total for {where}.", sections, {"total": None, "in_use": None})
    if groups.reasons:
        where = f"{len(groups) - len(groups.reasons):,} of {where}"
    remarks = [] if groups.pooled else ["It is pooled, so it need not equal the sum of the rows."]
    if missing := len(groups.missing_months) * (not any(each.running for each in groups.sharings)):
        remarks = [f"No serial comes from {counted(missing, 'month')} between the groups."]
        if groups.trend and groups.trend.dated:
            remarks.append("The total counts those too, from the trend.")
        else:
            remarks.append(f"The total leaves those out, unless you give {option('trend')}.")
    interval, used = total.interval(groups.prob), in_use.total.interval(groups.prob)
    rows = in_use if len(groups) <= MOST_GROUPS else None
    second = headline(used, after="are in use", lead=_ALLOWING, quantity="in use")
    return Answer(
        _headline(groups, where),
        [
            Section("Total", remarks, detail=not missing),
            Section("In use", ["These leave out the numbers that nothing bears."], rows, True),
        ],
        {
            "total": summary_facts(total, interval),
            "in_use": {"median": second.median, "low": used.low, "high": used.high, "rows": rows},
        },
        lead=[second] * in_use.differs,
        count=total,
    )


def _headline(groups: SerialGroups, where: str) -> Headline:
    """Give the total or, if one counter and several make it two peaks, each of those."""
    interval, noun = groups.total.interval(groups.prob), "numbers were issued"
    usual = headline(interval, noun, after=f"in {where}", quantity="numbers issued")
    if not (totals := groups.totals_by_counters):
        return usual
    one, several = (each.interval(groups.prob) for each in totals)
    if one.low <= totals[1].median() <= one.high or several.low <= totals[0].median():
        return usual
    chance = groups.sharings[0].probability
    cases = [(chance, one, "they share one counter"), (1 - chance, several, "each has its own")]
    if chance < 1 / 2:
        cases = [(1 - chance, several, "each has its own counter"), (chance, one, "they share one")]
    (chance, likely, case), (_, other, otherwise) = cases
    first, second = rounding(likely), rounding(other)
    before = f"About {first(first.median)} "
    after = (
        f" in {where} if {case} ({chance:.0%} likely), or {second(second.median)} if "
        f"{otherwise}: {likely_range(interval)}."
    )
    return replace(
        usual, usual=before + noun + after, before=before, after=after, median=first.median
    )


def _subtotals(groups: SerialGroups) -> Subtotals | None:
    """Add up the values of the last labelling column, if the others make a readable list."""
    names = list(groups.labels)[:-1]
    return groups.subtotals(names) if names and len(groups) <= _MOST_NESTED else None


def _nested(groups: SerialGroups, subtotals: Subtotals) -> Table:
    """Return each subtotal, with its groups beneath it."""
    rows, last, shown = list(groups), list(groups.labels)[-1], []
    least: list[int] = []
    for subtotal, members in zip(subtotals, subtotals.members, strict=True):
        own = list(map(groups.least_count, members))
        least += own if len(members) == 1 else [sum(own), *own]
        if len(members) == 1:
            shown.append(rows[members[0]])
            continue
        shown.append(subtotal | {last: "(all)"})
        shown += [rows[member] | dict.fromkeys(subtotals.labels, "") for member in members]
    return Columns(
        {name: np.array([row.get(name) for row in shown], dtype=object) for name in groups.columns},
        least,
    )


def _named(groups: SerialGroups, sharing: Sharing) -> str:
    """Name the rows of a sharing, as in "B and C of Mk II"."""
    *outer, inner = (cells[sharing.rows].tolist() for cells in groups.labels.values())
    names = [{None: "the blank", "": "no prefix"}.get(name, str(name)) for name in inner]
    return listed(names, _MOST_NAMED) + "".join(f" of {cells[0]}" for cells in outer)


def _parts(groups: SerialGroups) -> Iterator[str]:
    """Say which rows are parts of one counter."""
    if shared := groups.sharings:
        names = "; ".join(_named(groups, each) for each in shared[:_MOST_NAMED])
        more = "; and others" * (len(shared) > _MOST_NAMED)
        if all(each.probability == 1 for each in shared):
            yield f"The rows for {names}{more} are their shares of one counter."
        else:
            yield f"The rows for {names}{more} allow for shares of one counter, and for one each."
        if len(groups.labels) == 1 and shared[0].running and groups.periods:
            rate = spelled(python="rate()", command="`headcount rate`")
            yield f"For a counter that is still running, {rate} tells more."
    if groups.reasons:
        yield f"The total leaves out {counted(len(groups.reasons), 'group')} without an estimate."


def _counter_question(groups: SerialGroups) -> Iterator[Question]:
    choices = [
        Choice("Yes, count it once", {"shared_counter": True}),
        Choice("No, each has its own", {"shared_counter": False}),
    ]
    if groups.unweighed:
        yield Question(
            "Is one counter shared by the groups? They are too large to tell.", choices[::-1]
        )
    elif groups.sharings and groups.shared_counter is None:
        sharings = sorted(groups.sharings, key=lambda each: -each.probability)
        doubts = [
            f"{_named(groups, each)} ({min(each.probability, 0.99):.0%} likely)"
            for each in sharings[:_MOST_NAMED]
        ]
        order = 1 if sharings[0].probability > 1 / 2 else -1
        yield Question(f"Is one counter shared by {'; by '.join(doubts)}?", choices[::order])


def _numbering(groups: SerialGroups) -> Iterator[str]:
    """Say how the groups are taken to be numbered."""
    first, step = groups.numbering.first, groups.numbering.step
    names = {"unknown": "first numbers of their own", "power of ten": "the power of ten below"}
    if not any(each.running and each.probability > 1 / 2 for each in groups.sharings):
        start = names.get(str(first)) or number(int(first))
        yield f"The groups are numbered from {start}{f', in steps of {number(step)}' * (step > 1)}."
    if groups.evidence.firsts:
        yield f"The start is as stated for {counted(len(groups.evidence.firsts), 'group')}."


def _seen(groups: SerialGroups) -> Iterator[str]:
    evidence, rows = groups.evidence, groups.evidence.groups.row_counts
    yield f"{counted(int(evidence.seen.sum()), 'serial')}."
    repeats = 0 if evidence.stated.replace else evidence.repeats
    yield from not_counted(repeats, rows.blanks, rows.skipped)
    yield from groups.remarks
    for name, cells in groups.labels.items():
        if np.ma.is_masked(cells):
            yield f"Rows with a blank {name} are taken as a group of their own."


def _assumed(groups: SerialGroups) -> Iterator[str]:
    drawn = repeat_rule(groups.evidence.stated.replace)
    yield f"Within a group every number was equally likely to be seen, and {drawn}."
    if not groups.pooled and groups.prior != DEFAULT_PRIOR:
        yield f"Each group's prior is {groups.prior.describe()}."
    if not (groups.pooled or groups.sharings) and len(groups) > 1:
        yield f"If the groups are alike, {option('pool', True)} narrows the intervals."


def _comparisons(groups: SerialGroups) -> Iterator[Section]:
    """Try other priors where they matter most, and give the classical total if there is one."""
    rows = np.flatnonzero(groups.estimated)
    thinnest = int(rows[groups["seen"][rows].argmin()])
    if isinstance(posterior := groups.posterior_of_row(thinnest), Posterior):
        table = sensitivity_of(posterior, groups.prob)
        which = f"This is for row {thinnest + 1:,}, which has the fewest serials."
        yield Section("Sensitivity", [which, table.verdict], table, detail=True)
    if ((summaries := groups.evidence.summaries[rows]).gaps > 0).all():
        total = number(round((summaries.covered + summaries.unbiased_slack()[0]).sum()))
        sentence = f"On a counter each, the groups' unbiased estimates add up to {total}."
        yield Section("Classical", [sentence], detail=True)


def _learnt(groups: SerialGroups) -> Iterator[str]:
    if not groups.pooled:
        return
    learnt = groups.pool.learnt
    factor = exp(normal_reach(0.9) * learnt.spread)
    where, centre = (" midway along the trend", "the trend") if groups.trend else ("", "that")
    yield (
        f"A typical group{where} has about {number(round(learnt.typical))}, and nine in ten "
        f"lie within a factor of {number(round(factor, 2))} of {centre}."
    )
    if groups.trend and (change := round(max(learnt.growth, 1 / learnt.growth), 1)) > 1:
        yield (
            f"From the first {groups.trend.name} to the last, sizes "
            f"{'rise' if learnt.growth > 1 else 'fall'} by a factor of {number(change)}."
        )
    if learnt.follows_seen:
        yield "Size goes with the number of serials seen, and the estimates allow for that."


def _methods(groups: SerialGroups) -> Iterator[str]:
    evidence, weights = groups.evidence, groups.numbering.weights
    prior = "learnt from the other groups" if groups.pooled else groups.prior.describe()
    yield (
        f"The numbers issued in {counted(len(groups), 'group')} were estimated from "
        f"{counted(int(evidence.seen.sum()), 'serial')}, taken as random samples "
        f"{'with' if evidence.stated.replace else 'without'} replacement (Goodman 1952). "
        f"The prior on each count was {prior}."
    )
    if weights:
        learnt = [f"{name} {percent(each)}" for name, each in zip(MODELS, weights, strict=True)]
        yield (
            "Groups that failed a pretest of plain numbering were averaged over numberings "
            "(Hoeting and others 1999), whose prior weights were learnt from all groups by "
            f"empirical Bayes: {listed(learnt)}. The count in use is that average without the "
            "pretest, times a share of numbers in use that is common to the groups."
        )
    if groups.shared_counter:
        yield "Labels were taken to share a counter, with a uniform prior on their shares."
    elif groups.shared_counter is None and weights:
        yield "One counter and a counter for each label were averaged by their evidence."
    values = [f"{each.name} {each.value:g}" for each in parameters_of(PRIORS)]
    yield (
        "Totals came by seeded simulation from a hierarchical log-normal model of the sizes, with "
        f"outliers (Tukey 1960){' and a smooth trend' * bool(groups.trend)}, fitted by expectation "
        "propagation (Minka 2001). The parameters, as named in the manual, were "
        f"{listed(values, len(values)).replace('_', ' ')}."
    )
    yield f"Intervals are equal-tailed {percent(groups.prob)} credible intervals."
