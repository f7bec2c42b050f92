"""Prior times evidence: the update, averaging over models, and the checks on both."""
