"""A colour for each node, from a column."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from netinfer.core.extras import import_extra
from netinfer.core.pair_space import PairSpace
from netinfer.core.types import Floats
from netinfer.plotting.figures import LITERAL, shorten
from netinfer.tables.cells import as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLANK, _OTHER = (0.88, 0.88, 0.88), (0.5, 0.5, 0.5)
_LONGEST_NAME = 24


@dataclass(frozen=True, eq=False)
class NodeColors:
    """The nodes' colours, and their key: a `scale` for numbers, or else the commonest `levels`."""

    name: str
    rgb: Floats
    scale: Any
    levels: list[tuple[str, Any]]

    @classmethod
    def of(cls, column: Any, space: PairSpace) -> Self:
        matplotlib = import_extra("matplotlib", "Drawing")
        name = getattr(column, "name", None)
        name = "" if name is None else shorten(name, _LONGEST_NAME)
        is_category = hasattr(column, "cat")
        if isinstance(column, pd.Series) and np.array_equal(column.index, space.labels):
            column = column.to_numpy(object)  # By position, since two sides may share a label.
        cells = space.per_node(column, "color")
        values = pd.Series([np.nan if cell is pd.NA else cell for cell in cells])
        palette = [rgb for rgb in matplotlib.colormaps["tab10"].colors if len(set(rgb)) > 1]
        rgb, counts = np.tile(_BLANK, (len(values), 1)), values.value_counts()
        is_numeric = values.dtype.kind in "iuf"
        if is_numeric and len(counts) > len(palette) and not is_category:
            from matplotlib.cm import ScalarMappable

            numbers, scale = values.to_numpy(float), ScalarMappable(cmap="viridis")
            rgb[np.isfinite(numbers)] = scale.to_rgba(numbers[np.isfinite(numbers)])[:, :3]
            return cls(name, rgb, scale, [])
        rgb[values.notna()] = _OTHER
        shown, levels = counts.index[: len(palette)], []
        for level, color in zip(
            sorted(shown, key=None if is_numeric else str), palette, strict=False
        ):
            rgb[values == level] = color
            levels.append((shorten(_number(level) if is_numeric else level, _LONGEST_NAME), color))
        levels += [("others", _OTHER)] * (len(counts) > len(shown))
        return cls(name, rgb, None, levels + [("blank", _BLANK)] * bool(values.isna().any()))

    def box(self, node: int) -> dict[str, Any]:
        """The style of a label's box, pale enough inside to read."""
        return {"fc": 1 - 0.35 * (1 - self.rgb[node]), "ec": self.rgb[node], "linewidth": 1.3}

    def draw_key(self, ax: Axes) -> None:
        """To the right of the axes."""
        if self.scale is not None:
            bar = ax.figure.colorbar(self.scale, ax=ax, shrink=0.4, fraction=0.04)
            bar.set_label(self.name, **LITERAL)
            return
        from matplotlib.legend import Legend
        from matplotlib.patches import Patch

        patches = [Patch(color=color) for _, color in self.levels]
        # The texts are set afterwards, or one that starts with an underscore would be left out.
        place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
        key = Legend(ax, patches, ["-"] * len(patches), title=self.name, **place)
        key.get_title().set(**LITERAL)
        for text, (level, _) in zip(key.get_texts(), self.levels, strict=True):
            text.set(text=level, **LITERAL)
        ax.add_artist(key).set_clip_on(False)


def _number(level: float) -> str:
    """A whole number may be a code, so it keeps every digit."""
    return as_text(level) if float(level).is_integer() else f"{level:g}"
