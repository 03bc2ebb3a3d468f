"""Runs packages on a disk that is really full, and prints TAP.

The disk is a small tmpfs in a mount namespace of this program's own, which ends with it. Each case
meets it with more and more room left, until the run succeeds. A failure must name its cause and leave
earlier data whole, and once there is room the next run must give exactly the right result.
"""

import itertools
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv[1])
IS_SLOW = "slow" in sys.argv[2:]
UNSHARE = ["unshare", "--map-root-user", "--mount"]
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=16m", "penstock-test"]
DISK = Path("disk")
PAGE = os.sysconf("SC_PAGE_SIZE")
HANG_S = 120

HEADER = "id,note\n"
EARLIER = "0,earlier\n"
ROWS = "".join(f"{i},{'note' * 10}\n" for i in range(1, 30001))
SOURCE = ("<flat-file-source name='In' Path='in.csv'><column name='id' type='int32'/><column name='note'/>"
          "</flat-file-source>")


def flow(components, attributes=""):
    return f"<data-flow name='F' {attributes}>{SOURCE}{components}</data-flow>"


def write(path, attributes="from='In'"):
    return f"<flat-file-destination name='Out' Path='{path}' {attributes}/>"


class Replace:
    attributes = ""
    tasks = flow(write("disk/out.csv"))
    output = DISK / "out.csv"
    files = ["out.csv"]
    before, after = HEADER + EARLIER, HEADER + ROWS

    def prepare(self):
        self.output.write_text(self.before)

    def read(self):
        return self.output.read_text()

    def is_whole(self):
        return self.read() == self.before


class Append(Replace):
    tasks = flow(write("disk/out.csv", "from='In' Overwrite='false'"))
    after = HEADER + EARLIER + ROWS


class Spill(Replace):
    tasks = flow("<sort name='Sort' from='In'><key column='note'/></sort>" + write("out.csv", "from='Sort'"),
                 "MemoryLimit='1 MiB' BufferTempStoragePath='disk'")
    output = Path("out.csv")
    files = []


class Sqlite(Replace):
    tasks = ("<sqlite-connection name='Db' Path='disk/out.db'/>"
             + flow("<database-destination name='Out' from='In' Connection='Db' Table='t'/>"))
    files = ["out.db"]
    before, after = EARLIER, EARLIER + ROWS

    def prepare(self):
        with closing(sqlite3.connect(DISK / "out.db")) as database:
            database.executescript("CREATE TABLE t (id INTEGER, note TEXT); INSERT INTO t VALUES (0, 'earlier')")

    def read(self):
        with closing(sqlite3.connect(DISK / "out.db")) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)], "the database is damaged"
            return "".join(f"{row[0]},{row[1]}\n" for row in database.execute("SELECT * FROM t ORDER BY id"))


class Checkpoint(Replace):
    """Only the checkpoint is on the disk. With its long names, each pass takes a third of a page of it."""
    attributes = "CheckpointFileName='disk/job.checkpoint'"
    tasks = (f"<variable name='i' type='int32'/><for-loop name='{'L' * 200}' InitExpression='@i = 1'"
             " EvalExpression='@i != 9' AssignExpression='@i = @i + 1'><data-flow name='F'>"
             "<flat-file-source name='In' Path='one.csv'/><derived-column name='D' from='In'>"
             "<column name='id' replace='true'>@i</column></derived-column>"
             + write("out.csv", "from='D' Overwrite='false'") + "</data-flow></for-loop>")
    output = Path("out.csv")
    files = []
    after = HEADER + EARLIER + "".join(f"{i},earlier\n" for i in range(1, 9))

    def is_whole(self):
        return self.read().startswith(self.before) and self.after.startswith(self.read())


CASES = [Replace(), Append(), Spill(), Sqlite(), Checkpoint()]


def run():
    # A sanitizer's report must not pass for a failed run.
    environment = os.environ | {"XDG_STATE_HOME": os.path.abspath("state"), "ASAN_OPTIONS": "exitcode=99",
                                "UBSAN_OPTIONS": "exitcode=99"}
    done = subprocess.run([PROGRAM, "run", "job.penstock"], env=environment, capture_output=True, text=True,
                          timeout=HANG_S)
    return done.returncode, done.stderr


def meet(case, free_pages):
    """Returns whether the disk was too full."""
    for path in DISK.iterdir():
        path.unlink()
    case.prepare()
    with open(DISK / "filler", "wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(DISK).free - free_pages * PAGE)
    status, messages = run()
    (DISK / "filler").unlink()
    if status != 0:
        assert status == 1, f"exit status {status}: {messages}"
        assert "No space left" in messages or "is full" in messages, f"no cause is named: {messages}"
        assert case.is_whole(), f"the output is damaged: {messages}"
        again, refusal = run()
        assert again == 0, f"the next run fails: {refusal}It followed: {messages}"
    assert case.read() == case.after, f"the result is wrong: {messages}"
    assert sorted(os.listdir(DISK)) == case.files, f"the disk holds {os.listdir(DISK)}: {messages}"
    return status != 0


def rising_room():
    pages = 0
    while True:
        yield pages
        pages += 1 + pages // 8


def sweep(case):
    """Returns how many runs failed."""
    Path("job.penstock").write_text(f"<package name='Job' format='1' {case.attributes}>{case.tasks}</package>")
    for n_failed, pages in zip(itertools.count(), rising_room() if IS_SLOW else [4096 // PAGE]):
        try:
            if not meet(case, pages):
                assert n_failed > 0, "the disk was never full"
                return n_failed
        except AssertionError as error:
            raise AssertionError(f"with {pages} pages free: {error}") from None
    return 1


def name_of(number, case):
    return f"{number} /faults/full-disk/{type(case).__name__.lower()}"


def run_cases():
    Path("in.csv").write_text(HEADER + ROWS)
    Path("one.csv").write_text(HEADER + EARLIER)
    subprocess.run([*MOUNT, DISK], check=True)
    for number, case in enumerate(CASES, 1):
        try:
            n_failed = sweep(case)
            print(f"ok {name_of(number, case)}\n# full {n_failed} times", flush=True)
        except AssertionError as error:
            print(f"not ok {name_of(number, case)}", *str(error).splitlines(), sep="\n# ", flush=True)


def find_obstacle(scratch):
    """Why this system allows no disk of our own, or None."""
    try:
        trial = subprocess.run([*UNSHARE, *MOUNT, DISK], cwd=scratch, capture_output=True, text=True)
    except OSError as error:
        return str(error)
    return " ".join(trial.stderr.split()) if trial.returncode != 0 else None


def main():
    if sys.argv[-1] == "--inside":
        run_cases()
        return
    print(f"1..{len(CASES)}", flush=True)
    with tempfile.TemporaryDirectory(prefix="penstock-full-") as scratch:
        (scratch / DISK).mkdir()
        if (obstacle := find_obstacle(scratch)) is None:
            subprocess.run([*UNSHARE, sys.executable, Path(__file__).resolve(), PROGRAM, *sys.argv[2:], "--inside"],
                           cwd=scratch, check=True)
            return
    for number, case in enumerate(CASES, 1):
        print(f"ok {name_of(number, case)} # SKIP no private tmpfs can be mounted here: {obstacle}")


if __name__ == "__main__":
    main()
