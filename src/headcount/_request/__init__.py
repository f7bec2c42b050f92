"""Requests: what each feature takes and how it runs, declared once for the command and the page."""
