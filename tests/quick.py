"""`--quick`: as much of every test file as fits in an equal share of one budget.

A file of pure tests runs whole, and one that starts processes runs its first few. Time is counted as CPU
time, so a busy machine takes longer over the same tests.
"""

import os
from collections import Counter, defaultdict

import pytest

BUDGET = 7
"""CPU seconds for all files. Each also finishes the test that overruns its share."""


def cpu_seconds():
    """Of this process, and of its children that have ended."""
    return sum(os.times()[:4])


class Quick:
    def __init__(self):
        self.share = BUDGET
        self.spent = defaultdict(float)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        """Within a file, every function gets its first case before any gets its second."""
        cases, turn = Counter(), {}
        for item in items:
            function = item.nodeid.partition("[")[0]
            turn[item] = cases[function]
            cases[function] += 1
        items.sort(key=lambda item: (item.path, turn[item]))
        self.share = BUDGET / max(len({item.path for item in items}), 1)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        if self.spent[item.path] >= self.share:
            item.add_marker(pytest.mark.skip(reason="its file has used its share of --quick"))
        start = cpu_seconds()
        try:
            return (yield)
        finally:
            self.spent[item.path] += cpu_seconds() - start
