"""Making and saving figures, and the look they share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from netinfer.core.extras import import_extra
from netinfer.io.atomic import PathLike, atomic_path, check_destination

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Blue and orange stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREY, INK = "#1c66ad", "#e8862a", "#8c8c8c", "#1d2530"
#: Text properties that keep `$x$` from being typeset as mathematics.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_PURPOSE = "Drawing"


def check_figure_path(path: PathLike) -> str:
    """Return the extension if a picture can be saved to `path`. Call it before a long job."""
    extension = check_destination(path, (".png", ".svg", ".pdf", ".jpg", ".jpeg"))
    import_extra("matplotlib", _PURPOSE)
    return extension


def save_figure(figure: Figure, path: PathLike) -> None:
    """Save as PNG, SVG, PDF or JPEG, by the extension, completely or not at all."""
    extension = check_figure_path(path)
    searchable_text = {"svg.fonttype": "none", "pdf.fonttype": 42}
    with (
        import_extra("matplotlib", _PURPOSE).rc_context(searchable_text),
        atomic_path(path) as draft,
    ):
        figure.savefig(draft, format=extension[1:], dpi=150)


def new_figure(width: float, height: float) -> Figure:
    """A figure, sized in inches, that pyplot does not track."""
    module = import_extra("matplotlib.figure", _PURPOSE)
    figure: Figure = module.Figure(figsize=(width, height), layout="constrained")
    return figure


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (4.8, 3.8)) -> Axes:
    """`ax`, or the axes of a new pyplot figure, which notebooks and `pyplot.show` display."""
    if ax is None:
        pyplot = import_extra("matplotlib.pyplot", _PURPOSE)
        new: Axes = pyplot.figure(figsize=size, layout="constrained").add_subplot()
        return new
    return ax


def shorten(label: object, limit: int) -> str:
    """A label on one line of at most `limit` characters. Its end often tells it from the others."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(label))
    tail = limit // 3
    return text if len(text) <= limit else f"{text[: limit - tail - 1]}…{text[-tail:]}"
