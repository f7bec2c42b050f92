"""Long work says what it is doing through the logger ``headcount.progress``, at level INFO."""

import logging

progress = logging.getLogger("headcount.progress")
