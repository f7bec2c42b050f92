"""The list of features. Each is imported when first used, which keeps the start quick."""

REQUESTS = {
    "serials": "headcount._serials.request",
    "rate": "headcount._rate.request",
    "recapture": "headcount._recapture.request",
    "removal": "headcount._recapture.request",
    "repeats": "headcount._repeats.request",
    "probes": "headcount._probes.request",
    "proportion": "headcount._proportion.request",
    "plan": "headcount._plan.request",
}
"""The module that declares each request, under the same name."""

EXPLANATIONS = {
    "headcount._groups": "headcount._groups.explanation",
    "headcount._plan": "headcount._plan.explanation",
    "headcount._proportion": "headcount._proportion.explanation",
    "headcount._rate": "headcount._rate.explanation",
    "headcount._recapture": "headcount._recapture.explanation",
    "headcount._repeats": "headcount._repeats.explanation",
    "headcount._serials": "headcount._serials.explanation",
}
"""The module with the words and pictures for the results and the evidence of each folder."""
