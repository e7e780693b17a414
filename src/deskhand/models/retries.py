"""How long to wait before another attempt."""

import random

from deskhand.models.failures import Failure

FIRST_WAIT = 0.5
_LONGEST_WAIT = 600


def wait_after(failure: Failure, attempt: int) -> float | None:
    """Seconds to wait after this attempt, counted from 1, or None to give up."""
    if failure.kind != "transient" or attempt >= failure.attempts or too_far_off(failure):
        return None
    wait = FIRST_WAIT * 2.0 ** (attempt - 1) * random.uniform(1, 1.2)
    if failure.wait is not None:
        return max(wait, failure.wait)
    # Rate limits are mostly by the minute, so these waits add up to one.
    return wait * 4 if failure.status == 429 else wait


def too_far_off(failure: Failure) -> bool:
    return (failure.wait or 0) > _LONGEST_WAIT
