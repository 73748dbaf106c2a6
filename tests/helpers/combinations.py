"""Sets of combinations of true and false, as binary decision diagrams: billions fit in a few nodes."""

from functools import cache

_LAST = float("inf")


class Combinations:
    """Splits on one numbered variable, into the sets `low` and `high`. Equal sets are one object."""

    def __init__(self, variable, low=None, high=None):
        self.variable, self.low, self.high = variable, low, high

    @staticmethod
    def in_which(variable):
        return _node(variable, NONE, EVERY)

    def __and__(self, other):
        return _choose(self, other, NONE)

    def __or__(self, other):
        return _choose(self, EVERY, other)

    def __invert__(self):
        return _choose(self, NONE, EVERY)

    def __bool__(self):
        return self is not NONE

    def count(self, variables):
        return int(_share(self) * 2**variables)


NONE, EVERY = Combinations(_LAST), Combinations(_LAST)


@cache
def _node(variable, low, high):
    return low if low is high else Combinations(variable, low, high)


@cache
def _choose(test, yes, no):
    if test.variable == _LAST:
        return yes if test else no
    top = min(each.variable for each in (test, yes, no))
    sides = (
        [getattr(each, side) if each.variable == top else each for each in (test, yes, no)]
        for side in ("low", "high")
    )
    return _node(top, *(_choose(*side) for side in sides))


@cache
def _share(node):
    return float(bool(node)) if node.variable == _LAST else (_share(node.low) + _share(node.high)) / 2
