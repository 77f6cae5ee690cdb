"""Run benchmarks, and write each one's tables to its page under docs/benchmarks/."""

import os
import pkgutil
import platform
from importlib import import_module
from typing import Annotated

import psutil
import typer

import benchmarks
from benchmarks.harness import ROOT


def main(names: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    known = [
        module.name.removeprefix("bench_")
        for module in pkgutil.iter_modules(benchmarks.__path__)
        if module.name.startswith("bench_")
    ]
    machine = (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}"
    )
    for name in names or known:
        module = import_module(f"benchmarks.bench_{name}")
        title = (module.__doc__ or name).splitlines()[0].rstrip(".")
        heading = f"# {title}\n\nWritten by `python -m benchmarks {name}` on {machine}.\n"
        page = "\n".join([heading, *(table.markdown() for table in module.run())])
        print(page)
        (ROOT / "docs" / "benchmarks" / f"{name}.md").write_text(page, "utf-8")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
