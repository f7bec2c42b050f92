import io

import pytest

from headcount._request.data import Data
from headcount._request.declaration import load
from headcount._request.job import Job
from headcount._ui.table import PAGE_ROWS, TableView, suggested


def pasted(text):
    stream = io.BytesIO(text.encode())
    stream.name = "pasted.txt"
    return Data(files=[stream])


def read(data, start=0, **texts):
    job = Job(load("serials"), data, texts)
    job.answer()
    return TableView(job, data.source, start)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("serials", "model,serial,price\nA,412,30\nA,1873,45\nB,305,20"),
        ("serials", "412\n1873\n305"),
        ("rate", "order,date\n1040,2024-01-05\n1911,2024-03-01\n2733,2024-05-09"),
        ("recapture", "tag,night\na,1\nb,1\na,2\nc,2"),
        ("removal", "stream,pass 1,pass 2,pass 3\nupper,40,21,9\nlower,33,12,6"),
    ],
)
def test_the_job_that_the_columns_fit_is_suggested_first(name, text):
    with pasted(text) as data:
        assert suggested(data)[0].name == name


def test_rows_left_out_are_all_listed_whichever_page_is_shown():
    serials = [f"A,{1 + 37 * each % 1009}" for each in range(PAGE_ROWS + 50)]
    with pasted("\n".join(["model,serial", *serials, "A,illegible", "A,", "A,77"])) as data:
        table = read(data, skip_unreadable=["yes"], skip_rows=["3"])
        assert (len(table.rows), table.turns) == (PAGE_ROWS, {"Later rows": PAGE_ROWS})
        assert [row.number for row in table.left_out] == [3, len(serials) + 2, len(serials) + 3]
        assert [row.reason for row in table.left_out[1:]] == ["unreadable", "blank"]


def test_joined_labels_can_be_kept_apart():
    with pasted("model,serial\nDiver,30\nDiver,90\nDiver,41\ndiver,60\ndiver,75") as data:
        table = read(data, by=["model"])
        assert table.source.joined == {"model": {"diver": "Diver"}}
        assert len(read(data, by=["model"], **table.apart("diver")).job.answer().table) == 2
