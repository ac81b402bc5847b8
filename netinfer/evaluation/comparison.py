"""Which attribute and which method best recover a known network?"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from netinfer.core.network import Network
from netinfer.core.pair_space import PairSpace
from netinfer.core.pairs import count_pairs
from netinfer.core.progress import progress_bar
from netinfer.core.resources import thread_count, worker_count
from netinfer.core.types import Floats, Integers, Seed, Table
from netinfer.core.validation import check_choice, check_count, check_seed
from netinfer.evaluation import budget
from netinfer.evaluation.hits import Hits, require_both_outcomes
from netinfer.evaluation.permutation import agreement_scores, pvalues
from netinfer.evaluation.reference import Reference, join_reference
from netinfer.evaluation.table import LEVEL, SCORES
from netinfer.nethsic import baselines
from netinfer.nethsic.estimator import NetHSIC
from netinfer.nethsic.node_kernels import NODE_KERNELS, PAPER_KERNELS
from netinfer.tables import Attributes, ColumnTypes, encode_table
from netinfer.tables.survey import as_table

MOST_ATTRIBUTES = 30


@dataclass(frozen=True, eq=False)
class _Cell:
    """One method on one set of columns. With a `note`, it cannot be run."""

    attribute: Hashable
    method: str
    table: Any
    column_types: ColumnTypes
    size: budget.Size
    n_edges: int
    note: str

    def rank(self, rows: Integers | None = None) -> Network:
        """The method's network; with `rows`, if the nodes were numbered in that order."""
        table = self.table
        if rows is not None:
            is_frame = isinstance(table, pd.DataFrame)
            table = table.iloc[rows].reset_index(drop=True) if is_frame else table[rows]
        if self.method in baselines.METHODS:
            network = baselines.relevance_network(
                table, self.n_edges, method=self.method, column_types=self.column_types
            )
        else:
            model = NetHSIC(
                self.n_edges, node_kernel=self.method, column_types=self.column_types, n_jobs=1
            )
            network = model.fit(table).network_
        return network if rows is None else Network(rows[network.edges], network.scores, len(rows))


class _Outcome(NamedTuple):
    hits: Hits
    observed: float
    null: Floats


def compare_kernels(
    X: Table,
    reference: Any,
    *,
    node_kernels: Sequence[str] | None = None,
    n_edges: int | str | None = None,
    column_types: ColumnTypes = None,
    n_permutations: int = 999,
    n_jobs: int | None = None,
    progress: bool = False,
    random_state: Seed = 0,
) -> pd.DataFrame:
    """Score each node kernel and baseline, on each column and on all together, against a network.

    Parameters
    ----------
    X : array, sparse matrix or data frame, one row per node
        With more than 30 columns, they are tried only together.
    reference : as for `evaluate`
    node_kernels : names, optional
        By default "auto" and the eight of the NETHSIC paper. The methods of `relevance_network`
        always run.
    n_edges : int, "all" or None
        How many pairs every method ranks. None ranks all pairs where that is quick, or else as
        many as the reference has edges, and skips a method for which even that is slow.
    column_types : mapping, optional
        "number", "category", "date" or "ignored" for some columns.
    n_permutations : int
        Shuffles of the nodes behind the p-values.
    n_jobs : int, optional
        Cells to run at once, through joblib and so on its active back end. None uses every core
        if there is enough work.
    progress : bool
    random_state : int, Generator or None

    Returns
    -------
    DataFrame
        One row per `attribute` and `method`, with these columns:

        - `auc`, `average_precision`: as `evaluate` gives them.
        - `precision`: among as many top pairs as the reference has edges.
        - `pvalue`: for this cell alone. `adjusted_pvalue` allows for every cell tried, and
          `significant` is whether it is at most 0.05.
        - `n_ranked`, and `complete`: whether that is every pair. A partial ranking has an AUC
          nearer one half, so compare it with the others by `precision`.
        - `note`: why a cell has no scores.

    References
    ----------
    .. [1] C. Lippert, O. Stegle, Z. Ghahramani and K. Borgwardt, "A kernel method for unsupervised
       structured network inference", AISTATS, 2009.

    Examples
    --------
    >>> path = [(node, node + 1) for node in range(7)]
    >>> table = compare_kernels(np.arange(8)[:, None], path, random_state=0)
    >>> float(table.set_index("method").loc["random_walk", "auc"])
    1.0
    """
    n_permutations = check_count("n_permutations", n_permutations, minimum=19)
    methods, rng = _methods(node_kernels), check_seed(random_state)
    n_jobs = None if n_jobs is None else _worker_request(n_jobs)
    attributes = encode_table(X, standardize=True, column_types=column_types)
    reference = join_reference(reference, PairSpace(attributes.labels))
    require_both_outcomes(reference)
    cells = list(_plan(as_table(X), attributes, methods, n_edges, reference))
    runnable = [cell for cell in cells if not cell.note]

    order = reference.space.label_order()
    is_numbered = [*map(str, attributes.labels[order])] == [*map(str, range(len(order)))]
    rows = order[rng.permutation(len(order))] if is_numbered else None
    seed = int(rng.integers(2**63))
    jobs = (delayed(_run_cell)(cell, reference, rows, n_permutations, seed) for cell in runnable)
    sizes = [(cell.method, cell.size, cell.n_edges) for cell in runnable]
    n_workers = worker_count(n_jobs, budget.is_long(sizes, reference, n_permutations))
    outcomes: dict[_Cell, _Outcome | str] = {cell: cell.note for cell in cells}
    with progress_bar(progress, len(runnable), "Comparing", "cell") as report:
        for done, outcome in enumerate(Parallel(n_workers, return_as="generator")(jobs)):
            outcomes[runnable[done]] = outcome
            report(done + 1)
    return _tabulate(outcomes, count_pairs(reference.space.n_nodes))


def _worker_request(n_jobs: int) -> int:
    """A checked `n_jobs`. A cluster may have more workers than this machine has cores."""
    n_cores = thread_count(n_jobs)
    return n_cores if effective_n_jobs(None) == 1 else n_jobs


def _methods(node_kernels: Sequence[str] | None) -> list[str]:
    if isinstance(node_kernels, str):
        node_kernels = [node_kernels]
    names = ("auto", *PAPER_KERNELS) if node_kernels is None else node_kernels
    kernels = [name for name in names if name not in baselines.METHODS]
    checked = [check_choice("node kernel", name, NODE_KERNELS) for name in kernels]
    return [*dict.fromkeys(checked), *baselines.METHODS]


def _plan(
    table: Any,
    attributes: Attributes,
    methods: list[str],
    n_edges: int | str | None,
    reference: Reference,
) -> Iterator[_Cell]:
    asked = None if n_edges is None else baselines.edge_count(n_edges, reference.space.n_nodes)
    for name, part, kinds in _attribute_sets(table, attributes):
        encoded = encode_table(part, standardize=True, column_types=kinds)
        size = budget.Size.of(encoded)
        for method in methods:
            note = baselines.why_undefined(method, encoded) if method in baselines.METHODS else ""
            count = asked or budget.affordable_edges(method, size, reference)
            if not note and not count:
                note = "is slow at this size; set the number of edges to run it"
            yield _Cell(name, method, part, kinds, size, count, note)


def _attribute_sets(
    table: Any, attributes: Attributes
) -> Iterator[tuple[Hashable, Any, ColumnTypes]]:
    """Each usable column, then all of them: a name, the table, and how its columns were read."""
    usable = {at: each for at, each in enumerate(attributes.columns) if each.kind != "ignored"}
    sets = {each.name: [at] for at, each in usable.items() if len(usable) <= MOST_ATTRIBUTES}
    if len(usable) > 1:
        sets["all columns" if "all" in sets else "all"] = list(usable)
    for name, positions in sets.items():
        if isinstance(table, pd.DataFrame):
            kinds = {usable[at].name: usable[at].kind for at in positions}
            yield name, table.iloc[:, positions], kinds
        else:
            yield name, table[:, positions], dict(enumerate(usable[at].kind for at in positions))


def _run_cell(
    cell: _Cell, reference: Reference, rows: Integers | None, n_permutations: int, seed: int
) -> _Outcome | str:
    """The cell's scores, or why its method refused to run."""
    # Without labels, ties follow the row order, which can give the network away if the table is
    # sorted. So a second fit, to the shuffled `rows`, must pass the test too.
    try:
        networks = [cell.rank(), *([] if rows is None else [cell.rank(rows)])]
    except ValueError as refusal:  # One method's size limit must not cost the rest of the table.
        return str(refusal)
    scores = [agreement_scores(each, reference, n_permutations, seed) for each in networks]
    return _Outcome(Hits.find(networks[0], reference), min(each[0] for each in scores), scores[-1])


def _tabulate(outcomes: dict[_Cell, _Outcome | str], n_pairs: int) -> pd.DataFrame:
    table = pd.DataFrame(
        [(cell.attribute, cell.method) for cell in outcomes], columns=["attribute", "method"]
    )
    notes = [each if isinstance(each, str) else "" for each in outcomes.values()]
    ran = np.array([not note for note in notes])
    scores = np.full((len(outcomes), 5), np.nan)
    if scored := [each for each in outcomes.values() if isinstance(each, _Outcome)]:
        hits, observed, null = zip(*scored, strict=True)
        scores[ran, :3] = [(h.auc, h.average_precision, h.precision_at(h.n_true)) for h in hits]
        scores[ran, 3:] = np.column_stack(pvalues(np.array(observed), np.array(null)))
    table[[*SCORES, "pvalue", "adjusted_pvalue"]] = scores
    table["significant"] = table["adjusted_pvalue"] <= LEVEL
    table["n_ranked"] = ran * [cell.n_edges for cell in outcomes]
    table["complete"] = table["n_ranked"] == n_pairs
    table["note"] = notes
    return table
