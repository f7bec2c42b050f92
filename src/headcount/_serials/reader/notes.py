"""Sentences for the answer, on what reading a column did to its values."""

import re
from collections.abc import Mapping, Sequence

from headcount._core.wording import counted, number
from headcount._serials.reader.formats import count_distinct, offer_patterns
from headcount._serials.reader.grammar import Serial
from headcount._serials.reader.masks import HIDDEN, Masks
from headcount._tables.cells import read_count
from headcount._tables.messages import shown


def example(serials: Mapping[str, Serial]) -> list[str]:
    """Show how the first text was read that has more digits than its counter."""
    for text, serial in serials.items():
        written = re.sub(r"^\D+|\D+$", "", text.removesuffix(serial.remark))
        least, greatest = serial.bounds(10)
        if written != serial.digits and least == greatest != read_count(written):
            series = serial.label and f" of the series {serial.label}"
            return [f"{shown(text)} was read as number {number(least)}{series}."]
    return []


def departures(
    texts: Mapping[int, str], serials: Mapping[int, Serial], rows: Sequence[int] | None, base: int
) -> list[str]:
    """Count the `rows` with masks, remarks and cut digits, and show one of each."""
    kinds = {
        "Digits are hidden in {count}: {text} is one of {least} to {greatest}.": [
            at for at, serial in serials.items() if HIDDEN in serial.digits
        ],
        "A remark was set aside in {count}, such as {text}.": [
            at for at, serial in serials.items() if serial.remark
        ],
        "The pattern cuts a run of digits in {count}: {text} gives {least}.": [
            at for at, serial in serials.items() if serial.cut
        ],
    }
    notes = []
    for sentence, indices in kinds.items():
        if indices:
            count = counted(sum(rows[at] for at in indices) if rows else len(indices), "serial")
            first = min(indices, key=texts.__getitem__)
            least, greatest = map(number, serials[first].bounds(base))
            text = shown(texts[first])
            notes.append(sentence.format(count=count, text=text, least=least, greatest=greatest))
    return notes


def merged(values: Mapping[str, Serial], survey: Sequence[str], masks: Masks) -> list[str]:
    """Say if a pattern makes fewer serials of different `values`, and refuse if far fewer."""
    serials = len({(each.label.casefold(), each.digits.lstrip("0")) for each in values.values()})
    if serials == len(values) or serials >= (distinct := count_distinct(values)):
        return []
    note = f"The pattern makes {counted(serials, 'serial')} of {distinct:,} different values."
    # Digits that are dropped may name shops that `by` tells apart, but the counter varies more.
    if serials == 1 or max(4, serials) * serials <= distinct:
        raise offer_patterns(f"{note} Which number is the counter?", survey, masks)
    return [note]
