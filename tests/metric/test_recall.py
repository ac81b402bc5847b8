"""The recall that the manual reports, on the first splits of each task."""

import numpy as np
import pytest

from benchmarks import metric_tasks
from netinfer import StructuredMetricLearner


def mean_recall(make, n_seeds, solver="subgradient"):
    recalls = []
    for task in map(make, range(n_seeds)):
        learner = StructuredMetricLearner(task.b, solver=solver, random_state=0)
        learner.fit(task.X, task.known(metric_tasks.TRAINING))
        recalls.append(task.recall(learner.predict_network(task.X)))
    return np.mean(recalls)


@pytest.mark.usefixtures("data_folder")
@pytest.mark.parametrize(
    ("task", "solver", "n_seeds", "least"),
    [
        ("held_out_images", "subgradient", 3, 0.995),
        ("unseen_people", "subgradient", 3, 0.97),
        ("held_out_images", "extragradient", 1, 0.96),
        ("held_out_images", "iid", 1, 0.96),
        ("held_out_images", "subnetworks", 1, 0.90),
    ],
)
def test_faces(task, solver, n_seeds, least):
    assert mean_recall(getattr(metric_tasks, task), n_seeds, solver) >= least


@pytest.mark.parametrize(("task", "least"), [("digits", 0.80), ("wine", 0.94), ("planted", 0.65)])
def test_other_tasks_with_the_same_defaults(task, least):
    assert mean_recall(getattr(metric_tasks, task), 5) >= least
