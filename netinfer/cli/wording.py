"""Put the library's messages in the command line's terms."""

import re
from collections.abc import Iterable

import click

# Quoted text is the user's own, and is matched only so that it is passed over.
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")"""
_PARAMETER = re.compile(
    rf"{_QUOTED}|(?<![-\w/\\.])(?P<name>[a-z_]+)(?:=(?P<value>'\w+'|\w+)|\b(?![./\\]\w|:))"
)
_FOR_PYTHON = re.compile(r" \(\w+=\w* in (?:Python|read_table)\)")


def spell_option(command: click.Command, name: str, *value: object) -> str | None:
    """The option that sets a parameter: `n_edges` as `--edges`, `hubs='low'` as `--hubs low`."""
    for each in command.params:
        if isinstance(each, click.Option) and each.name == name:
            is_off = value == (False,) and each.secondary_opts
            flag = max(each.secondary_opts if is_off else each.opts, key=len)
            return flag if each.is_flag else " ".join([flag, *map(str, value)])
    return None


def in_terms_of(command: click.Command, message: str) -> str:
    """Name options in place of parameters: `n_edges` as `--edges`, `hubs='low'` as `--hubs low`."""
    options = {each.name: each for each in command.params if isinstance(each, click.Option)}

    def reword(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        option = options.get(name)
        if option is None or (value is None and "_" not in name):  # `search` is also a word.
            return found[0]
        flag = max(option.opts, key=len)
        if value == "False" and option.secondary_opts:
            return option.secondary_opts[0]
        return flag if value is None or option.is_flag else " ".join([flag, value.strip("'")])

    return _PARAMETER.sub(reword, without_python(message))


def without_python(message: str) -> str:
    """Drop the asides that name a parameter after its option."""
    return _FOR_PYTHON.sub("", message)


def join_names(names: Iterable[str]) -> str:
    """Columns, as an option takes them."""
    return ",".join(f'"{name}"' if "," in name else name for name in names)
