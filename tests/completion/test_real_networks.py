"""The benchmark's targets, on its first seed."""

import pytest

from benchmarks import completion

pytestmark = pytest.mark.usefixtures("data_folder")


@pytest.mark.parametrize(
    ("name", "hide", "negatives", "lead"),
    completion.CONTESTS,
    ids=[f"{name}-{hide.__name__}" for name, hide, *_ in completion.CONTESTS],
)
def test_it_ranks_hidden_pairs_better_than_its_peers(name, hide, negatives, lead):
    task = completion.real_task(name)
    result = completion.rank_hidden_pairs(task, hide(task, 0), negatives)
    assert result["netinfer"] > max(result[peer.__name__] for peer in negatives) + lead
    assert 0.75 < result["expected/true"] < 1.25


def test_true_degrees_are_met_and_raise_the_precision_on_borders():
    task = completion.real_task("world_borders")
    result = completion.decode_true_degrees(task, task.hide_nodes(0))
    assert result["degrees missed"] == 0
    assert result["true degrees"] > result["top pairs"] + 0.1
