"""Fuzzes each parser for a while, and keeps the inputs that fail."""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seeds import EXAMPLES, SEEDS, words

LONGEST_INPUT_S = 20
NOBODY = 65534


def prepare(folder: Path, program: Path, target: str) -> None:
    findings = sorted((Path(__file__).parent / "findings").glob(f"{target}-*"))
    seeds = [*SEEDS[target](), *(path.read_bytes() for path in findings)]
    shutil.copy(program, folder / "fuzz-parsers")
    shutil.copytree(EXAMPLES, folder / "work")
    kept = program.parent / "corpus" / target
    kept.mkdir(parents=True, exist_ok=True)
    shutil.copytree(kept, folder / "corpus")
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    spelt = ("".join(f"\\x{byte:02x}" for byte in word) for word in words(seeds))
    (folder / "words").write_text("".join(f'"{word}"\n' for word in spelt) or '"\\x00"\n')
    if os.geteuid() == 0:
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, NOBODY, NOBODY)


def fuzz(program: Path, target: str, seconds: int) -> bool:
    # In memory, because every run syncs its output.
    with tempfile.TemporaryDirectory(prefix="penstock-fuzz-", dir="/dev/shm") as name:
        folder = Path(name)
        prepare(folder, program, target)
        result = subprocess.run(
            ["../fuzz-parsers", f"-max_total_time={seconds}", f"-timeout={LONGEST_INPUT_S}",
             "-rss_limit_mb=4096", "-entropic=0", "-dict=../words", "-artifact_prefix=../finding-",
             "../corpus"],
            cwd=folder / "work",
            env={"PENSTOCK_FUZZ_TARGET": target, "G_SLICE": "always-malloc", "HOME": name,
                 "PATH": os.environ["PATH"], "UBSAN_OPTIONS": "print_stacktrace=1",
                 # Its check of memmem() takes as long as the whole text, at every match.
                 "ASAN_OPTIONS": "intercept_memmem=0:malloc_context_size=8"},
            user=NOBODY if os.geteuid() == 0 else None,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace", check=False)
        shutil.copytree(folder / "corpus", program.parent / "corpus" / target, dirs_exist_ok=True)
        for finding in folder.glob("finding-*"):
            print(f"{target}: kept", shutil.copy(finding, program.parent / f"{target}-{finding.name}"))
    lines = result.stdout.splitlines()
    progress = [number for number, line in enumerate(lines) if re.match(r"#\d+\t", line)]
    last = progress[-1] if progress else 0
    print(f"{target}:", *lines[last:last + (60 if result.returncode else 1)], sep="\n  ", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("--program", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=int, default=600, help="for each parser; 600 by default")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="parsers at a time")
    parser.add_argument("targets", nargs="*", metavar="PARSER", help=", ".join(SEEDS))
    arguments = parser.parse_args()
    for target in set(arguments.targets) - set(SEEDS):
        parser.error(f"there is no parser named {target}")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda target: fuzz(arguments.program, target, arguments.seconds),
                           arguments.targets or SEEDS)
        return 0 if all(list(results)) else 1


if __name__ == "__main__":
    sys.exit(main())
