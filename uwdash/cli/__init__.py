"""The command line. Commands import what they need when they run, so that help is instant."""

import os
import sys
from typing import NoReturn

import typer

from uwdash.cli import doctor, files, learning, library, results, running, serving, tracking, upkeep
from uwdash.errors import InputError, explain

app = typer.Typer(
    description="Find out which tracker to trust on your underwater video. With no command: serve.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for _command in (
    serving.serve,
    library.add,
    running.run,
    tracking.track,
    files.score,
    files.convert,
    files.count,
    running.trackers,
    library.videos,
    results.export,
    results.report,
    results.query,
    results.bundle,
    results.unbundle,
    learning.tune,
    learning.train,
    learning.crops,
    running.jobs,
    library.relink,
    upkeep.delete,
    upkeep.disk,
    serving.keys,
    doctor.doctor,
):
    app.command()(_command)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["--version"]:
        from importlib.metadata import version

        print(version("uwdash"))
        return
    # Names are the users' own, and a console's encoding must not make them an error.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = app(_with_command(arguments), prog_name="uwdash", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:  # As under `| head`. Python must not flush again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except typer.Abort:
        _fail("Nothing was changed.")
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')} (see --help).", status=2)
    except (InputError, OSError) as error:
        _fail(explain(error))
    sys.exit(status)


def _fail(message: str, status: int = 1) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)


def _with_command(arguments: list[str]) -> list[str]:
    """`--workspace` may come before the command, and the command may be left out."""
    if arguments and arguments[0].startswith("--workspace="):
        arguments = [*arguments[0].split("=", 1), *arguments[1:]]
    if arguments[:1] == ["--workspace"] and len(arguments) > 1:
        os.environ["UWDASH_WORKSPACE"], arguments = arguments[1], arguments[2:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        return ["serve", *arguments]
    return arguments
