"""Runs packages in the designer's window, for the --designer option of breadth.py and formats.py."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

# The window looks for the end of a run every 15 ms, and draws meanwhile. The peer has no window.
ALLOWANCE_MS = 30


class Designer:
    """One process under Xvfb, which ends with ours."""

    def __init__(self, penstock: str) -> None:
        self.process = subprocess.Popen([Path(penstock).parents[1] / "tests/ui/bench-designer", "runs"],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.stalls: list[tuple[float, str]] = []

    def time_ms(self, package: str, name: str) -> float:
        """From pressing Run until the window knows that the run has ended."""
        assert self.process.stdin and self.process.stdout
        print(os.path.abspath(package), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            if line.startswith("run "):
                _, taken, stall = line.split()
                self.stalls.append((float(stall), name))
                return float(taken)
        sys.exit(f"{name} failed in the designer")

    def finish(self) -> None:
        self.process.communicate()
        longest = ", ".join(f"`{name}` {stall:.0f} ms" for stall, name in sorted(self.stalls, reverse=True)[:5])
        print(f"\nThe window's longest stalls: {longest}")


def add_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--designer", action="store_true", dest="in_designer",
                        help="run Penstock's side in the designer, from pressing Run until the window shows the end")
