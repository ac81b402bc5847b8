"""Put the library's messages in the command line's terms."""

from collections.abc import Iterable

import click


def spell_option(command: click.Command, name: str, *value: object) -> str | None:
    """The option that sets a parameter: `n_edges` as `--edges`, `hubs='low'` as `--hubs low`."""
    for each in command.params:
        if isinstance(each, click.Option) and each.name == name:
            is_off = value == (False,) and each.secondary_opts
            flag = max(each.secondary_opts if is_off else each.opts, key=len)
            return flag if each.is_flag else " ".join([flag, *map(str, value)])
    return None


def join_names(names: Iterable[str]) -> str:
    """Columns, as an option takes them."""
    return ",".join(f'"{name}"' if "," in name else name for name in names)
