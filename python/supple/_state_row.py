"""Where the parts of a state lie in an mjSTATE_INTEGRATION row."""

from __future__ import annotations

from itertools import accumulate, pairwise

from supple import _supple as api

#: The field of MjData that starts each part, in the order of mjtState's bits.
FIELDS: tuple[str, ...] = tuple(api._Batch.state_fields())


def parts_of(model: api.MjModel) -> dict[int, slice]:
    """By mjtState flag."""
    flags = [1 << bit for bit in range(len(FIELDS))]
    ends = accumulate((api.mj_stateSize(model, flag) for flag in flags), initial=0)
    return {flag: slice(*bounds) for flag, bounds in zip(flags, pairwise(ends), strict=True)}
