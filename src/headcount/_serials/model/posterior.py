"""A posterior that knows how its serials were read, and how many things bear them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

from headcount._core.errors import InputError
from headcount._distributions.priors import PriorLike
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Count, CountPosterior, ListPosterior, Posterior, Reading
from headcount._serials.model.likelihood import MixtureLikelihood, Numbered
from headcount._serials.model.numbering import Numbering


class SerialReading(Reading):
    """A `Reading` that tells how it numbers the serials."""

    @property
    def numbering(self) -> Numbering | None:
        """How it reads the serials, or None if it is no model of serials."""
        return self.model.numbering if isinstance(self.model, Numbered) else None


class SerialPosterior(Posterior[Count]):
    """The `Posterior` that `estimate` returns. With serials, the count is of numbers issued."""

    @staticmethod
    def _kinds() -> tuple[type[Posterior[Any]], type[Posterior[Any]]]:
        return _OnCounts, _OnList

    @cached_property
    def in_use(self) -> SerialPosterior[Count]:
        """The posterior of how many things bear a number, under the same prior and evidence.

        It averages over all numberings, without the pretest, and leaves out skipped numbers. Where
        the numbering was stated in full, or there are no serials, it is this posterior itself.

        Examples
        --------
        >>> from headcount import estimate
        >>> n = estimate([25, 47, 55, 105, 115])
        >>> n.interval().low, n.in_use.interval().low < 60
        (116, True)
        """
        register = self._serials and self._serials.register
        if not register or register.things or not register.is_open:
            return self
        things = {id(each): each.of_things() for each in register.samples}
        return self.of(self.prior, tuple(things.get(id(each), each) for each in self.evidence))

    def second_figure(self) -> SerialPosterior[Count] | None:
        """Return `in_use`, unless that is this posterior or the prior leaves it improper."""
        try:
            return None if self.in_use is self else self.in_use
        except InputError:
            return None

    @cached_property
    def readings(self: SerialPosterior[Any]) -> Sequence[SerialReading]:
        """The models behind the answer, the most probable first: those of the serials, if any."""
        chief = self._chief
        if self.factors[1:] or not (
            isinstance(chief, MixtureLikelihood) and chief.closed_form(self.prior)
        ):
            return [SerialReading(*each) for each in self.readings_of(chief)]
        return [
            SerialReading(
                math.exp(log + own.level - chief.level), own, self.with_factor(chief, own)
            )
            for log, own in chief.models()
            if isinstance(own, Numbered)
        ]

    @property
    def numbering(self) -> Numbering | None:
        """The most probable reading of the serials, or None if there are none."""
        return self.readings[0].numbering if self._serials else None

    def with_numbering(self, numbering: Numbering) -> SerialPosterior[Count]:
        """Return the posterior with the serials read in this one way, such as the textbook's."""
        return cast("SerialPosterior[Count]", self.with_factor(self._chief, numbering.likelihood))

    def update(self, *evidence: Evidence | Iterable[int | str]) -> SerialPosterior[Count]:
        return cast("SerialPosterior[Count]", super().update(*evidence))

    def with_prior(self, prior: PriorLike) -> SerialPosterior:
        return cast(SerialPosterior, super().with_prior(prior))

    @property
    def _serials(self) -> Numbered | None:
        found = (each for each in self.factors if isinstance(each, Numbered) and each.register)
        return next(found, None)

    @property
    def _chief(self) -> Evidence:
        return self._serials or super()._chief


class _OnCounts(SerialPosterior, CountPosterior):
    pass


class _OnList(SerialPosterior[Any], ListPosterior):
    pass
