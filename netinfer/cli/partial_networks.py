"""What `learn` and `complete` share: a known part goes in, and a whole network comes out."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from netinfer.cli import options
from netinfer.cli.job import Job

if TYPE_CHECKING:
    from netinfer.core.known import KnownRows
    from netinfer.core.pair_space import PairSpace

known_option = options.known("The known edges. A weight of 0 states a non-edge.", required=True)
predicted_only_option = click.option(
    "--predicted-only", is_flag=True, help="Leave the known pairs out of the result."
)


def read_known(
    job: Job, space: PairSpace | None, *, surveyed: bool, directed: bool = False
) -> KnownRows:
    """The --known pairs. With `surveyed`, no edge is missing among the nodes that they name."""
    known = job.read_known(space, surveyed=surveyed, directed=directed)
    assert known is not None
    if not len(known.edges):
        raise ValueError(
            "--known holds no edge between two nodes, so there is nothing to learn from. To infer "
            "a network from attributes alone, use `netinfer infer` or `netinfer match`."
        )
    return known
