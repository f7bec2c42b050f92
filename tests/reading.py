"""Reading serials as the command does, for the tests of several folders."""

import headcount as hc
from headcount._serials.reader import samples


def read_series(data, **options):
    return {label: hc.Serials(each) for label, each in samples.read_series(data, **options).items()}
