"""Reading serials as the command does, for the tests of several folders."""

import headcount as hc
from headcount._serials.reader.columns import serial_role
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.frames import fetch_serials
from headcount._serials.reader.samples import only_sample, typed_serials
from headcount._serials.reader.values import read_serials
from headcount._tables.roles import resolve
from headcount._tables.sources import open_source


def read_samples(data, column=None, pattern=None, base=10, skip_unreadable=False):
    """Return the sample of each series in typed words or a table."""
    form = SerialFormat(pattern, base)
    if isinstance(data, list):
        read = read_serials(typed_serials(data, form), form, skip_unreadable=skip_unreadable)
    else:
        source, role = open_source(data), serial_role(form, "column")
        read = fetch_serials(source, resolve(source, {role: column})[role], form, skip_unreadable)
    return read.samples() or {"": only_sample(data, column, form, skip_unreadable)}


def read_series(data, **options):
    return {label: hc.Serials(each) for label, each in read_samples(data, **options).items()}
