#!/usr/bin/env python3
"""Time each reader and writer, beside DuckDB where it has an equivalent, and print the table of docs/performance.md.

    formats.py --penstock build/app/penstock [--rows N] [--runs N] [--cpu] [--designer] [--scratch FOLDER] [CASE ...]

A reader feeds a small summary that uses every column. A writer copies a plain CSV file, and what it writes is what the
reader reads. Each is timed on N rows and on 1,000. Exits 1 if a summary differs or DuckDB is faster.
"""

import argparse
import os
import resource
import shlex
import shutil
import statistics
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import compare
import designer_runs
from format_cases import CASES, COLUMNS, ROWS, Case, read_csv, run_sql, source

SMALL_ROWS = 1000
TAKEN = {name: column[3] for name, column in COLUMNS.items() if column[3]}
SUMMARY = ("<aggregate name='Summary' from='In'><key column='city'/>"
           + "".join(f"<column name='{name}' operation='{taken}' source='{name}'/>" for name, taken in TAKEN.items())
           + "</aggregate><flat-file-destination name='Out' from='Summary' Path='out/summary.csv'/>")
SUMMARY_SQL = ("COPY (SELECT city, "
               + ", ".join(f"{taken.removesuffix('imum')}({name}) AS {name}" for name, taken in TAKEN.items())
               + " FROM {} GROUP BY city) TO 'out/summary.csv' (TIMESTAMPFORMAT '%Y-%m-%d %H:%M:%S.%g')")


@dataclass
class Figure:
    seconds: float
    peak_mib: float
    speed: float | None  # DuckDB's time over Penstock's


def run_flow(penstock: str, case: Case, components: str, folder: str) -> list[str]:
    package = (f"<package name='Job' format='1'>{case.connections}<data-flow name='Flow'>{components}</data-flow>"
               "</package>")
    Path("job.penstock").write_text(package.replace("{folder}", folder), encoding="utf-8")
    return [penstock, "run", "job.penstock"]


def take_summary() -> list[str]:
    """Without the blanks that the by-column layout keeps."""
    lines = Path("out/summary.csv").read_text(encoding="utf-8").splitlines()
    return sorted(line.replace(" ", "") for line in lines)


def measure(tool: str, command: list[str], args: argparse.Namespace) -> tuple[float, float]:
    """Seconds, and the peak in MiB, which is 0 in the designer."""
    if args.designer and tool == "penstock":
        return args.designer.time_ms(command[-1], args.case_name) / 1000, 0
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, peak_mib = compare.measure(tool, command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before if args.cpu else seconds, peak_mib


def time_tools(tools: dict[str, list[str]], args: argparse.Namespace, expected: list[str] | None) -> Figure:
    samples: dict[str, list[tuple[float, float]]] = {tool: [] for tool in tools}
    for _ in range(args.runs):
        for tool, command in tools.items():
            compare.clear_outputs()
            samples[tool].append(measure(tool, command, args))
            if expected is not None and take_summary() != expected:
                sys.exit(f"expected {expected}\ngot {take_summary()}\n{tool}'s result differs")
    seconds = {tool: statistics.median(s for s, _ in taken) for tool, taken in samples.items()}
    return Figure(seconds["penstock"], max(peak for _, peak in samples["penstock"]),
                  seconds["duckdb"] / seconds["penstock"] if "duckdb" in seconds else None)


def time_reading(case: Case, args: argparse.Namespace, expected: list[str]) -> Figure:
    shutil.rmtree("in", ignore_errors=True)
    os.mkdir("in")
    if case.destination:
        compare.output_of(run_flow(args.penstock, case, source("flat-file", "plain.csv") + case.destination, "in"))
    if case.make:
        case.make()
    tools = {"penstock": run_flow(args.penstock, case, case.source + SUMMARY, "out")}
    if case.read_sql:
        tools["duckdb"] = run_sql(SUMMARY_SQL.format(case.read_sql))
    if case.piped:
        tools = {tool: ["sh", "-c", f"cat {case.piped} | {shlex.join(command)}"] for tool, command in tools.items()}
    return time_tools(tools, args, expected)


def time_writing(case: Case, args: argparse.Namespace) -> Figure | None:
    if not case.destination:
        return None
    tools = {"penstock": run_flow(args.penstock, case, source("flat-file", "plain.csv") + case.destination, "out")}
    if case.write_sql:
        tools["duckdb"] = run_sql(f"COPY (FROM {read_csv('plain.csv')}) TO {case.write_sql}")
    return time_tools(tools, args, None)


def time_case(case: Case, args: argparse.Namespace, scratch: Path, rows: int) -> tuple[Figure, Figure | None]:
    """Reading and writing, in a folder that all cases with so many rows share."""
    folder = scratch / str(rows)
    is_new = not folder.exists()
    folder.mkdir(exist_ok=True)
    os.chdir(folder)
    if is_new:
        compare.clear_outputs()
        compare.output_of(run_sql(f"COPY ({ROWS.format(rows=rows)}) TO 'plain.csv';"
                                  + SUMMARY_SQL.format(read_csv("plain.csv"))))
        Path("expected").write_text("\n".join(take_summary()), encoding="utf-8")
    return time_reading(case, args, Path("expected").read_text(encoding="utf-8").split("\n")), time_writing(case, args)


def spell_cells(large: Figure | None, small: Figure | None) -> list[str]:
    if large is None or small is None:
        return ["", "", ""]
    return [f"{large.seconds:.2f} s" + (f", {large.peak_mib:.0f} MiB" if large.peak_mib else ""),
            f"{large.speed:.1f}x" if large.speed else "",
            f"{1000 * small.seconds:.0f} ms" + (f", {small.speed:.1f}x" if small.speed else "")]


def print_row(cells: list[str]) -> None:
    print("|" + "|".join(f" {cell} " if cell else " " for cell in cells) + "|", flush=True)


def print_table(names: list[str], args: argparse.Namespace, scratch: Path) -> list[str]:
    """Returns the cases in which DuckDB is faster."""
    slower = []
    print_row(["Case", "The file", "Reading", "Speed", f"{SMALL_ROWS:,} rows", "Writing", "Speed",
               f"{SMALL_ROWS:,} rows"])
    print("|---" * 8 + "|")
    for name in names:
        case, args.case_name = CASES[name], name
        if case.piped and args.designer:
            continue
        rows = min(args.rows, case.max_rows or args.rows)
        large, small = time_case(case, args, scratch, rows), time_case(case, args, scratch, SMALL_ROWS)
        print_row([f"`{name}`", case.title + f" of {rows:,} rows" * (rows < args.rows),
                   *spell_cells(large[0], small[0]), *spell_cells(large[1], small[1])])
        allowance = designer_runs.ALLOWANCE_MS / 1000 if args.designer else 0
        if any(figure and figure.speed and figure.seconds > figure.seconds * figure.speed + allowance
               for figure in (*large, *small)):
            slower.append(name)
    return slower


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", help=", ".join(CASES))
    parser.add_argument("--penstock", type=compare.absolute, required=True)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--cpu", action="store_true", help="user and system time, for a machine that is busy")
    designer_runs.add_option(parser)
    parser.add_argument("--scratch", type=compare.absolute, default="/dev/shm")
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    compare.install_peers()
    args.designer = designer_runs.Designer(args.penstock) if args.in_designer else None
    with tempfile.TemporaryDirectory(dir=args.scratch) as scratch:
        slower = print_table(args.cases or list(CASES), args, Path(scratch))
    if args.designer:
        args.designer.finish()
    if slower:
        sys.exit(f"DuckDB is faster in: {', '.join(slower)}")


if __name__ == "__main__":
    main()
