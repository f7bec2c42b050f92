import datetime

import numpy as np
import pyarrow as pa
import pytest


@pytest.fixture(scope="session")
def untidy():
    """A table with blanks, repeats, two prefixes, a step, strays and blank labels, shuffled."""
    rng = np.random.default_rng(5)
    rows = []
    for shop in (2, 10, 2**60 + 1, None):
        for month in (1, 2, 3):
            day = datetime.date(2024, month, 1)
            for prefix in ("AB-", "c") if shop == 2 else ("AB-",):
                numbers = (5 + 5 * rng.choice(900, 14)).tolist()
                numbers += [numbers[0], *[7_000_000] * (month == 2)]
                rows += [(shop, day, f"{prefix}{number:07}", number) for number in numbers]
    rows += [(10, datetime.date(2024, 1, 1), None, None), (11, None, None, None), (None,) * 4]
    columns = zip(*(rows[index] for index in rng.permutation(len(rows))), strict=True)
    return pa.table(dict(zip(["shop", "month", "label", "number"], columns, strict=True)))


@pytest.fixture(
    params=[
        {"serial": "label", "by": ["shop", "month"]},
        {"serial": "number", "by": "shop"},
        {"serial": "label", "pattern": r"(?P<group>[a-zA-Z]+)-?(?P<serial>\d+)", "replace": True},
        {"serial": "number", "by": "month", "trend": "month"},
    ],
    ids=["two keys and prefixes", "numbers", "pattern", "trend"],
)
def job(request):
    return request.param
