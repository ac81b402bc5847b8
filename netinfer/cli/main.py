"""The `netinfer` command: find a subcommand, run it, and turn what goes wrong into one message."""

import io
import os
import pkgutil
import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import NoReturn

import click

from netinfer.cli import commands

_BAD_INPUT = 2
_INTERRUPTED = 130  # As a shell reports SIGINT.
_COMMANDS = [
    getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
    for module in pkgutil.iter_modules(commands.__path__)
]


@click.group(commands=_COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="netinfer", message="netinfer %(version)s")
def netinfer() -> None:
    """Infer a network from a table of its nodes' attributes.

    Start with `netinfer demo`. A network goes to standard output as CSV, and summaries go to
    standard error.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run the command line, and exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Labels must survive any locale.
    with warnings.catch_warnings():
        warnings.showwarning = partial(_show_warning, set())
        sys.exit(_run(arguments))


def _show_warning(shown: set[str], message: Warning | str, *_: object, **__: object) -> None:
    text = str(message)
    if text.startswith("Glyph "):  # matplotlib warns of each character apart.
        text = "The font lacks some characters of the labels. An .svg picture keeps them."
    if text not in shown:
        shown.add(text)
        click.echo(f"Warning: {text}", err=True)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        return int(netinfer.main(arguments, "netinfer", standalone_mode=False) or 0)
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return _BAD_INPUT
    except click.ClickException as error:
        message = error.format_message()
        if isinstance(error, click.UsageError) and error.ctx:
            message += "" if message.endswith((".", "?")) else "."
            message += f" See '{error.ctx.command_path} --help'."
    except OSError as error:
        about = f"{os.fsdecode(error.filename)}: " if isinstance(error.filename, str) else ""
        message = f"{about}{error.strerror}." if error.strerror else str(error)
    except MemoryError:
        message = "The job ran out of memory. Try fewer nodes, columns or edges."
    except (ValueError, ModuleNotFoundError) as error:
        message = str(error)
    click.echo(f"Error: {message}", err=True)
    return _BAD_INPUT
