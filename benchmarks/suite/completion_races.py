"""Completion against a classifier of pairs."""

import netinfer

from .completion_tasks import planted_task
from .peers.link_prediction import boosting
from .timing import Race, best_time


def _against_boosting() -> tuple[float, float]:
    task = planted_task(2_000, 20_000)
    known = task.hide_nodes(0)
    pairs, model = task.unknown_pairs(known), netinfer.NetworkCompleter(n_edges=0, random_state=0)
    return (
        best_time(lambda: model.fit(task.table, known).score_pairs(pairs)),
        best_time(lambda: boosting(task.table, known, pairs)),
    )


RACES = [
    Race(
        "learn and score the unknown pairs, n = 2,000",
        "scikit-learn's histogram gradient boosting",
        1,
        _against_boosting,
    )
]
