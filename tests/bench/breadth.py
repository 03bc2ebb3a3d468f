#!/usr/bin/env python3
"""Time every transform, function, operator, cast and task, and print Markdown tables.

    breadth.py --penstock build/app/penstock [--rows N] [--runs N] [--cpu] [--designer] [--keep FOLDER] [NAME ...]

A NAME is a table (components, functions, operators, casts, tasks), a row, or the part of rows before a colon.
Each tool reads its own format and stores the whole result: Penstock from and to raw files, DuckDB from its database
to a table in memory. The results are compared on the small input, and with --check-large on both. Exits 1 if one
differs, if DuckDB is faster, or if something that the engine registers has no row.
"""

import argparse
import os
import re
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import breadth_expressions as expressions
import breadth_inputs as inputs
import breadth_tasks as tasks
import compare
import designer_runs
from breadth_components import COMPONENTS, Case

SMALL_ROWS = 10_000
PASSES = 200
SLOW_MS = 750
FLOWS = {"components": COMPONENTS, "functions": expressions.cases_of(expressions.FUNCTIONS),
         "operators": expressions.cases_of(expressions.OPERATORS), "casts": expressions.cases_of(expressions.CASTS)}
DECLARATIONS = "<variable name='n' type='int64' value='0'/><sqlite-connection name='Db' Path='in.sqlite'/>"
OPEN_DATABASE = "ATTACH 'in.duckdb' AS db (READ_ONLY); USE db;"


def find_missing() -> list[str]:
    """What has no row. A test holds docs/components.md to the registries; placeholders cannot run."""
    root = compare.HERE.parent.parent
    sections = {text.split("\n")[0]: re.findall(r"^### .*`<(?!placeholder)(.+)>`", text, re.M)
                for text in (root / "docs/components.md").read_text("utf-8").split("\n## ")}
    functions = re.findall(r'{ { "(\w+)"', (root / "engine/expression/pst-functions.c").read_text("utf-8"))
    types = re.findall(r"PST_(DT_\w+),", (root / "engine/expression/pst-type-rules.h").read_text("utf-8"))
    rows = {name.split(":")[0] for name in [*COMPONENTS, *expressions.FUNCTIONS, *tasks.TASKS]}
    rows.update(re.findall(r"DT_\w+", str(expressions.CASTS)))
    registered = [sections["Transforms"], sections["Tasks and containers"], functions, types]
    assert all(registered)
    return [name for names in registered for name in names if name not in rows]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_ms(commands: list[list[str]], args: argparse.Namespace) -> list[float]:
    """The median of each command's runs, which take turns. Slow ones vary little, and run once."""
    clock: Callable[[], float] = cpu_seconds if args.cpu else time.perf_counter
    samples: list[list[float]] = [[] for _ in commands]
    for _ in range(args.runs):
        for command, taken in zip(commands, samples):
            compare.clear_outputs()
            if args.designer and command[0] == args.penstock:
                taken.append(args.designer.time_ms(command[-1], command[-1].split(".")[0]))
                continue
            start = clock()
            compare.output_of(command)
            taken.append(1000 * (clock() - start))
        if any(taken[-1] > SLOW_MS for taken in samples):
            break
    return [statistics.median(taken) for taken in samples]


def penstock_command(name: str, case: Case, penstock: str, kind: str) -> list[str]:
    columns = "".join(f"<column name='{column}'/>" for column in case.columns.split())
    stores = "".join(f"<{kind}-file-destination name='Out {i}' from='{path}' Path='out/{i}.{kind}'>{columns}"
                     f"</{kind}-file-destination>" for i, path in enumerate(case.results))
    inputs.write_package(f"{name}.{kind}.penstock",
                         f"{DECLARATIONS}<data-flow name='Flow'>{case.flow}{stores}</data-flow>")
    return [penstock, "run", f"{name}.{kind}.penstock"]


def duckdb_command(case: Case, then: str = "") -> list[str]:
    stores = "".join(f"CREATE TEMP TABLE r{i} AS {query};" for i, query in enumerate(case.results.values()))
    return [*inputs.DUCKDB, "-c", OPEN_DATABASE + stores + then]


def results_agree(name: str, case: Case, penstock: str) -> bool:
    compare.clear_outputs()
    compare.output_of(penstock_command(name, case, penstock, "flat"))
    digest = f"SELECT count(*), sum(h) FROM (SELECT hash({'row_number() OVER (), ' * case.is_ordered}*COLUMNS(*)) AS h"
    printed = compare.output_of(duckdb_command(case, "".join(f"""
        CREATE TEMP TABLE ours{i} AS FROM r{i} LIMIT 0;
        COPY ours{i} FROM 'out/{i}.flat' (HEADER, AUTO_DETECT false, QUOTE '"', ESCAPE '"', ALLOW_QUOTED_NULLS false);
        {digest} FROM r{i}); {digest} FROM ours{i});""" for i in range(len(case.results))))).splitlines()
    return printed[0::2] == printed[1::2]


def time_flow(name: str, case: Case, args: argparse.Namespace) -> list[str]:
    """Prints one row, and returns what is wrong with it."""
    has_peer = all(case.results.values())
    large = args.rows // case.share
    cells, faults = [], []
    for rows in (min(SMALL_ROWS, large // 10), large) if case.share > 20 else (SMALL_ROWS, large):
        inputs.enter(args.folder, rows, args.penstock)
        if case.prepare:
            case.prepare(rows)
        if has_peer and case.is_checked and (rows < large or args.check_large):
            faults += [f"{name} differs on {rows:,} rows"] * (not results_agree(name, case, args.penstock))
        times = time_ms([penstock_command(name, case, args.penstock, "raw")] + [duckdb_command(case)] * has_peer, args)
        allowance = designer_runs.ALLOWANCE_MS if args.designer else 0
        faults += [f"{name} is slower on {rows:,} rows"] * (times[0] > times[-1] + allowance)
        cells += [f"{rows // case.rows_to_each:,}", f"{times[0]:.0f} ms", f"{times[-1]:.0f} ms" * has_peer]
    print(f"| `{name}` |", " | ".join([*cells, f"{times[-1] / times[0]:.1f}x" * has_peer]), "|", flush=True)
    return faults


def time_tasks(names: list[str], args: argparse.Namespace) -> None:
    print("\n| Tasks | A package that runs it once | Each further run |\n|---|---|---|")
    inputs.enter(args.folder, SMALL_ROWS, args.penstock)
    tasks.make_files(args.penstock)
    with tasks.servers() as connections:
        for name in names:
            for passes in (1, 1 + PASSES):
                inputs.write_package(f"{name}.{passes}.penstock",
                                     DECLARATIONS + tasks.VARIABLES + connections + tasks.TASKS[name](passes))
            once, often = time_ms([[args.penstock, "run", f"{name}.{n}.penstock"] for n in (1, 1 + PASSES)], args)
            print(f"| `{name}` | {once:.0f} ms | {max(often - once, 0) / PASSES:.2f} ms |", flush=True)


def run(chosen: dict[str, list[str]], args: argparse.Namespace) -> list[str]:
    faults = []
    for table, cases in FLOWS.items():
        if chosen[table]:
            print(f"\n| {table.capitalize()} |{' Rows | Penstock | DuckDB |' * 2} Speed |\n{'|---' * 8}|")
        for name in chosen[table]:
            faults += time_flow(name, cases[name], args)
    if chosen["tasks"]:
        time_tasks(chosen["tasks"], args)
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--penstock", type=compare.absolute, help="without it, only checks that nothing lacks a row")
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="user and system time, which a busy machine disturbs less")
    designer_runs.add_option(parser)
    parser.add_argument("--check-large", action="store_true")
    parser.add_argument("--scratch", type=compare.absolute, default="/dev/shm")
    parser.add_argument("--keep", type=compare.absolute, help="a folder in which the inputs and packages stay")
    args = parser.parse_args()
    if missing := find_missing():
        sys.exit(f"These have no row in tests/bench/breadth_*.py: {', '.join(missing)}")
    tables = {table: list(cases) for table, cases in FLOWS.items()} | {"tasks": list(tasks.TASKS)}
    aliases = {name: {table, name, name.split(":")[0]} for table, names in tables.items() for name in names}
    if unknown := set(args.names).difference(*aliases.values()):
        parser.error(f"no such table or row: {', '.join(unknown)}")
    if not args.penstock:
        return
    compare.install_peers()
    args.designer = designer_runs.Designer(args.penstock) if args.in_designer else None
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        args.folder = Path(args.keep or scratch)
        faults = run({table: [name for name in names if not args.names or aliases[name] & set(args.names)]
                      for table, names in tables.items()}, args)
        os.chdir("/")
    if args.designer:
        args.designer.finish()
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
