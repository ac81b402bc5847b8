"""The default model: what each column is taken to say of an edge, and the score that follows."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from netinfer.core.errors import list_some, option, quote
from netinfer.core.resources import row_blocks
from netinfer.core.types import Booleans, Floats, Integers
from netinfer.core.validation import check_choice
from netinfer.decoding.batches import dense
from netinfer.decoding.correlations import Relatedness, correlations
from netinfer.decoding.scores import PairScores
from netinfer.nethsic import pair_scores
from netinfer.nethsic.attribute_kernels import OFF_SCALE, own_dimensions
from netinfer.nethsic.centred_kernel import CentredKernel
from netinfer.nethsic.kernel_table import KernelTable
from netinfer.tables.columns import find_columns
from netinfer.tables.scaling import ONE_IN, fences

#: One role for every column, or a role for some of them.
ColumnRoles: TypeAlias = str | Mapping[Any, str] | None

ROLES = {
    "likeness": "alike nodes link",
    "contrast": "unlike nodes link",
    "size": "large nodes link more",
    "profile": "nodes whose values rise and fall together, or oppositely, link",
}
_WIDE = 30
_FEW_VALUES = 5
_SKEWED = 1


class Roles:
    """A role for each column of a table, or "" for one that was left out."""

    def __init__(self, table: KernelTable, asked: ColumnRoles, hubs: str) -> None:
        self._table, self._sign = table, -1 if hubs == "low" else 1
        kinds, names = table.columns.kinds, table.columns.names
        self.roles: NDArray[Any] = np.where(kinds == "ignored", "", "likeness").astype(object)
        is_numeric = table.is_numeric & table.is_linear
        is_asked = self._set_asked(asked, is_numeric)
        is_number = (kinds == "number") & table.is_linear & ~is_asked
        self.roles[self._profile_among(is_number)] = "profile"

        # A column counts by the square of the chance that two nodes differ in it, so that a class
        # outweighs a sex, whether they are written as words or as codes.
        self._weights, self._has_far_out = np.ones(len(names)), np.zeros(len(names), dtype=bool)
        for at, values in _columns(table, is_numeric & (self.roles != "profile")):
            filled = np.sort(values[~np.isnan(values)])
            counts = np.unique(filled, return_counts=True)[1]
            self._weights[at] = (1 - np.sum((counts / counts.sum()) ** 2)) ** 2
            low, high = fences(filled)
            self._has_far_out[at] = filled[0] < low or filled[-1] > high
            if is_number[at] and len(counts) > _FEW_VALUES and _is_size(filled):
                self.roles[at] = "size"
        for at in np.flatnonzero((kinds == "category") & table.is_linear).tolist():
            shares = table.categories[at].shares
            self._weights[at] = 1 - np.sum(shares**2)  # Its distances hold that chance once.

        if hubs != "auto" and "size" not in self.roles:
            self.roles[is_numeric & ~is_asked] = "size"
            if "size" not in self.roles:
                raise ValueError(f"{option('hubs', hubs)} needs columns of numbers, for the sizes.")

    def by_name(self) -> dict[Hashable, str]:
        """The role of each column that has one."""
        used = self.roles != ""
        return dict(zip(self._table.columns.names[used], self.roles[used], strict=True))

    def scores(
        self, table: KernelTable, columns: Integers | None, n_threads: int, progress: bool
    ) -> PairScores:
        """The score of each pair of the table, whose rows may have been reordered."""
        terms: list[tuple[PairScores, int]] = []
        if not len(self.roles):
            terms.append((pair_scores.Likeness(table.kernel()), 1))
        for role in ROLES:
            if not (chosen := table.mark(columns) & (self.roles == role)).any():
                continue
            term: PairScores
            if role == "size":
                sizes = sum(_normal_scores(values) for _, values in _columns(table, chosen))
                term = pair_scores.Sums(np.asarray(sizes))
            elif role == "profile":
                squares = correlations(*table.given_numbers(chosen), power=2)
                term = Relatedness(squares, n_threads, progress)
            else:
                term = pair_scores.Likeness(self._kernel(table, chosen))
            terms.append((term, {"size": self._sign, "contrast": -1}.get(role, 1)))
        return pair_scores.StandardSum(terms)

    def _kernel(self, table: KernelTable, chosen: Booleans) -> CentredKernel:
        if not table.standardize:
            return table.kernel(np.flatnonzero(chosen))
        features = []
        for at, values in _columns(table, chosen & self._has_far_out):
            scores = np.sqrt(self._weights[at]) * _tempered_z_scores(values)
            blanks = own_dimensions(self._weights[at] * np.isnan(values))
            features += [scores[:, None], blanks]
        return table.kernel(np.flatnonzero(chosen & ~self._has_far_out), self._weights, features)

    def _set_asked(self, asked: ColumnRoles, is_numeric: Booleans) -> Booleans:
        """Set the roles that the user gave, and mark their columns."""
        columns, is_asked = self._table.columns, np.zeros(len(self.roles), dtype=bool)
        if not isinstance(asked, str | Mapping | None):
            raise TypeError(f"column_roles must map columns to roles, not be {quote(asked)}.")
        if isinstance(asked, str):
            role = check_choice("role", asked, ROLES)
            fits = is_numeric if role in ("size", "profile") else self.roles != ""
            asked = dict.fromkeys(columns.names[fits if fits.any() else self.roles != ""], role)
        asked = asked or {}
        for at, role in zip(find_columns(columns.names, asked), asked.values(), strict=True):
            check_choice("role", role, ROLES)
            if not self.roles[at] or (role in ("size", "profile") and not is_numeric[at]):
                state = "is no column of plain numbers" if self.roles[at] else "was left out"
                raise ValueError(f"Column {quote(columns.names[at])} {state}, so it has no {role}.")
            self.roles[at], is_asked[at] = role, True
        return is_asked

    def _profile_among(self, is_number: Booleans) -> Booleans:
        """The columns of a wide table, if nearly all its numbers share a scale."""
        in_profile = np.zeros_like(is_number)
        if is_number.sum() > _WIDE:
            sizes = abs(self._table.given_numbers(is_number)[0])
            peaks = dense(sizes.max(axis=0)).ravel()
            usual_peak = np.median(peaks)
            is_usual = peaks <= OFF_SCALE * usual_peak
            is_usual |= (sizes > usual_peak).sum(axis=0) <= sizes.shape[0] // ONE_IN
            in_profile[is_number] = is_usual & (is_usual.mean() >= 0.9)
        if 0 < np.sum(in_profile | (self.roles == "profile")) < 3:
            raise ValueError("A profile needs at least three columns.")
        return in_profile


def describe_roles(roles: Mapping[Hashable, str], hubs: str) -> list[str]:
    """What was assumed, and how to say otherwise."""
    if not roles:
        return ["Assumed: nodes that are alike under the kernel link."]
    meanings = ROLES | ({"size": "small nodes link more"} if hubs == "low" else {})
    lines = ["Assumed of each column:"]
    for role, meaning in meanings.items():
        if names := [name for name, own in roles.items() if own == role]:
            shown = list_some(names, _WIDE if len(names) <= _WIDE else 3)
            lines.append(f"  {role} ({meaning}): {shown}")
    choices = ", ".join(ROLES)
    return [*lines, f"If that is wrong, {option('column_roles')} gives another role: {choices}."]


def _columns(table: KernelTable, chosen: Booleans) -> Iterator[tuple[int, Floats]]:
    """Each chosen column's position, and its values as given, with NaN for a blank."""
    if not chosen.any():
        return
    values, observed = table.given_numbers(chosen)
    positions = np.flatnonzero(chosen).tolist()
    for span in row_blocks(len(positions), values.shape[0]):
        block = dense(values[:, span])
        block = block if observed is None else np.where(observed[:, span], block, np.nan)
        yield from zip(positions[span], block.T, strict=True)


def _is_size(ordered: Floats) -> bool:
    """Sizes, such as wealth, are hardly ever negative, and have a long tail short of the fences."""
    if ordered[len(ordered) // ONE_IN] < 0:
        return False
    low, high = fences(ordered)
    values = ordered[(low <= ordered) & (ordered <= high)]
    deviations = values / np.abs(values).max()
    deviations -= deviations.mean()
    return bool(np.mean(deviations**3) > _SKEWED * deviations.std() ** 3)


def _tempered_z_scores(values: Floats) -> Floats:
    """Z-scores by the values within the fences, growing as a logarithm beyond. A blank gets 0."""
    low, high = fences(values[~np.isnan(values)])
    clipped = values.clip(low, high)
    shares = (clipped - low) / (high - low)
    usual = shares[clipped == values]
    excess = (values - clipped) / (high - low) / usual.std()
    scores: Floats = (shares - usual.mean()) / usual.std() + np.arcsinh(excess)
    return np.nan_to_num(scores)


def _normal_scores(values: Floats) -> Floats:
    """The normal quantile of each value's mean rank, and 0 for a blank."""
    is_filled, scores = ~np.isnan(values), np.zeros(len(values))
    _, levels, counts = np.unique(values[is_filled], return_inverse=True, return_counts=True)
    scores[is_filled] = ndtri((counts.cumsum() - counts / 2) / counts.sum())[levels]
    return scores
