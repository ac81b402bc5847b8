"""Which decoder turns the log-odds into edges, and with how many."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit

from netinfer.completion.candidates import candidate_keys
from netinfer.completion.sampling import Sample, draw_non_edges
from netinfer.completion.scored import Scored
from netinfer.completion.validation import Trial
from netinfer.core.distribution import DegreeDistribution
from netinfer.core.errors import list_some
from netinfer.core.known import KnownRows
from netinfer.core.pairs import NO_PAIRS, are_among, degrees_of, pairs_from_keys, positions_in
from netinfer.core.progress import progress_bar
from netinfer.core.threads import in_workers
from netinfer.core.types import Floats, Integers
from netinfer.decoding.batches import PairGrid, in_pieces
from netinfer.decoding.decoder import Decoder
from netinfer.decoding.degrees import near_degrees, with_degrees, within_degrees
from netinfer.decoding.distribution import Degrees, hand_out, under_prior
from netinfer.decoding.families import SHAPES
from netinfer.decoding.top_pairs import Leaders, top_pairs
from netinfer.matching import max_weight_b_matching

_LEADERS = 2**17
# Of more unknown pairs than these, only the candidates are scored.
_MOST_SCANNED = 50_000_000
_PAIRS_AT_ONCE, _SAMPLE_OF_OTHERS = 2**15, 200_000


def decode(
    scored: Scored,
    decoder: Decoder,
    degrees: Degrees,
    n_edges: int | str | None,
    structure: str | None,
) -> tuple[Integers, str, str]:
    """The new edges, the name of the way they were chosen, and any remark on it."""
    space, fit = decoder.known.space, scored.fit
    if structure is not None:
        edges, remark = SHAPES[structure](space.directed).decode(decoder)
        return edges, structure, remark
    fewest, most = decoder.known.degree_range()
    if isinstance(degrees, DegreeDistribution):
        if degrees.as_prior:
            return under_prior(decoder, degrees), "degree_prior", ""
        target = hand_out(degrees, fewest + Outlook.of(decoder).expected, fewest)
        edges = near_degrees(decoder, target.clip(fewest, most))
        return edges, "degree_target", _missed(decoder, edges, target - fewest)
    if degrees is not None:
        edges = with_degrees(decoder, degrees)
        remark = "" if space.directed else _missed(decoder, edges, degrees - fewest)
        return edges, "degrees", remark

    n_unknown = space.n_pairs - len(decoder.known.edges) - decoder.known.n_non_edges
    if n_edges == 0 or not n_unknown:
        return NO_PAIRS, "top_pairs", ""
    if n_unknown > _MOST_SCANNED and n_edges != "all":
        keys = candidate_keys(scored.source, decoder.known, fit.first_stage, decoder.n_threads)
        wanted = None if n_edges is None else int(n_edges)
        if (wanted or 0) < len(keys) / 10:
            return _best_candidates(decoder, keys, wanted), "top_pairs", ""
    if n_edges is not None:
        count = n_unknown if n_edges == "all" else min(int(n_edges), n_unknown)
        return top_pairs(decoder, count), "top_pairs", ""

    outlook = Outlook.of(decoder)
    if not (outlook.n_edges and space.is_plain):
        return outlook.top_pairs(), "top_pairs", ""
    is_mostly_new = outlook.expected[scored.model.evidence.is_new].sum() >= outlook.n_edges / 2
    by_rank, by_degrees = compare_decoders(fit.new_trials if is_mostly_new else fit.seen_trials)
    remark = (
        f"Held-out F1: {by_rank:.3f} for the top pairs, {by_degrees:.3f} for predicted degrees."
    )
    if by_degrees > by_rank:
        return outlook.within_predicted_degrees(), "predicted_degrees", remark
    return outlook.top_pairs(), "top_pairs", remark


@dataclass(frozen=True, eq=False)
class Outlook:
    """The unknown pairs in brief: each node's expected edges among them, and the likeliest."""

    decoder: Decoder
    expected: Floats
    leaders: Leaders

    @classmethod
    def of(cls, decoder: Decoder) -> "Outlook":
        """One pass over the log-odds."""
        leaders = Leaders(decoder, _count_leaders(decoder))
        expected = np.zeros(decoder.known.n_nodes)

        def read(
            grid: PairGrid, logits: Floats
        ) -> tuple[PairGrid, Floats, Floats, Integers, Floats]:
            keys, best = leaders.pick(grid, logits)
            chance = expit(logits, out=logits)
            return grid, chance.sum(axis=1), chance.sum(axis=0), keys, best

        for grid, by_row, by_column, keys, best in decoder.scan(read):
            expected[grid.rows] += by_row
            expected[grid.columns] += by_column
            leaders.add(keys, best)
        return cls(decoder, expected, leaders)

    @property
    def n_edges(self) -> int:
        return round(float(self.expected.sum()) / 2)

    def top_pairs(self) -> Integers:
        """The likeliest pairs, as many as are expected to be edges."""
        if self.n_edges > _count_leaders(self.decoder):
            return top_pairs(self.decoder, self.n_edges)
        degrees = degrees_of(self.decoder.known.edges, self.decoder.known.n_nodes)
        return self.leaders.take(self.n_edges, degrees, np.full_like(degrees, self.n_edges))

    def within_predicted_degrees(self) -> Integers:
        """The most expected hits, if no node gains more edges than it is expected to."""
        fewest = self.decoder.known.degree_range()[0]
        most = fewest + _whole_numbers(self.expected)
        return within_degrees(self.decoder, fewest, most, lambda logits: -expit(logits))


def _count_leaders(decoder: Decoder) -> int:
    """Several times the edges of a network that is as dense as its known pairs, up to a limit."""
    known = decoder.known
    density = (len(known.edges) + 1) / (len(known.edges) + known.n_non_edges + 1)
    return min(_LEADERS, int(3 * density * known.space.n_pairs))


def _best_candidates(decoder: Decoder, keys: Integers, count: int | None) -> Integers:
    """The likeliest candidates: by default, as many as all unknown pairs are expected to hold."""
    known, space = decoder.known, decoder.known.space
    pieces = in_pieces(keys, _PAIRS_AT_ONCE)

    def score(piece: Integers) -> Floats:
        return decoder.scores.of(pairs_from_keys(piece, space.n_nodes))

    # Rounding keeps their order, but for ties, and halves the memory.
    logits, expected = np.empty(len(keys), np.float32), 0.0
    with progress_bar(decoder.progress, len(pieces), "Scoring pairs", "block") as report:
        for done, part in enumerate(in_workers(score, pieces, decoder.n_threads)):
            logits[done * _PAIRS_AT_ONCE :][: len(part)] = part
            expected += expit(part).sum()
            report(done + 1)
    if count is None:
        everyone = KnownRows.of(space, surveyed=True)
        others = draw_non_edges(everyone, _SAMPLE_OF_OTHERS, np.random.default_rng(0))
        is_other = positions_in(keys, space.keys(others.pairs)) < 0
        others = others[is_other & np.isnan(known.status(others.pairs))]
        count = round(expected + float(others.counts @ expit(decoder.scores.of(others.pairs))))
    last = np.partition(logits, -count)[-count] if 0 < count < len(keys) else -np.inf
    best = pairs_from_keys(keys[logits >= last], space.n_nodes)
    return best[np.argsort(-decoder.scores.of(best), kind="stable")[:count]]


def _missed(decoder: Decoder, edges: Integers, wanted: Integers) -> str:
    missed = decoder.known.space.labels[degrees_of(edges, len(wanted)) != wanted]
    if not len(missed):
        return ""
    return (
        "No network that keeps the known pairs has just those degrees. These nodes miss theirs: "
        f"{list_some(missed)}."
    )


def compare_decoders(trials: list[Trial]) -> tuple[float, float]:
    """The held-out F1 scores of the top pairs, and of matching within predicted degrees.

    The trials are pooled, each pair once. A node that none of them hid has only a few of its pairs
    there, too few to predict a degree from, so it has no limit.
    """
    n_nodes = max(trial.sample.pairs.max(initial=1) for trial in trials) + 1
    hidden, samples, chances = np.zeros(n_nodes, dtype=bool), [], []
    for trial in trials:
        is_first = ~trial.sample.touches(hidden)
        samples.append(trial.sample[is_first])
        chances.append(expit(trial.logits[is_first]))
        hidden |= trial.hidden is not None and trial.hidden[:n_nodes]
    hidden |= trials[0].hidden is None
    sample, chance = Sample.join(samples), np.concatenate(chances)

    expected = sample.totals(chance, n_nodes)
    order = np.argsort(-chance, kind="stable")
    top = order[np.cumsum(sample.counts[order]) <= round(expected.sum() / 2)]
    weights = sparse.csr_array((chance, tuple(sample.pairs.T)), shape=(n_nodes, n_nodes))
    most = np.where(hidden, _whole_numbers(expected * hidden), degrees_of(sample.pairs, n_nodes))
    matching = max_weight_b_matching(weights, most, min_degree=0)
    matched = are_among(sample.pairs, matching.edges, n_nodes)
    by_rank, by_degrees = (
        2 * chosen.linked.sum() / max(chosen.counts.sum() + sample.linked.sum(), 1)
        for chosen in (sample[top], sample[matched])
    )
    return by_rank, by_degrees


def _whole_numbers(expected: Floats) -> Integers:
    """Round so as to keep the sum: the largest remainders go up."""
    whole = np.floor(expected).astype(np.int64)
    n_short = 2 * round(expected.sum() / 2) - whole.sum()
    up = np.argsort(whole - expected, kind="stable")[: max(n_short, 0)]
    whole[up] += expected[up] > whole[up]
    return whole
