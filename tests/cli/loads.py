"""Fails when an element could load a library that an export of its package would leave out, and prints TAP.

An export takes the libraries that its elements name in their descriptors. A missing note shows only on a
machine without that library, so it is looked for here, by what each component and task includes.
"""

import re
from pathlib import Path

ENGINE = Path(__file__).resolve().parents[2] / "engine"

# What the header of something that loads a library starts with, and what its user's descriptor must then say.
NOTES = {
    "excel/": r"\.loads = [^}]*PST_LOADS_ARCHIVE",
    "xml/pst-xslt.h": r"\.loads = [^}]*PST_LOADS_XSLT",
    "network/": r"\.servers = |\.loads = [^}]*PST_LOADS_CURL",
    "script/": r"PST_PROPERTY_LUA|pst_lua_info|\.loads = [^}]*PST_LOADS_LUA",
}


def read_with_own_headers(path, seen):
    """The text of a file, and of the headers of components and tasks that it includes."""
    seen.add(path)
    text = path.read_text(encoding="utf-8")
    headers = [ENGINE / name for name in re.findall(r'#include "((?:components|tasks)/.*)"', text)]
    return text + "".join(read_with_own_headers(header, seen) for header in headers if header not in seen)


def find_missing_notes():
    used = set()
    for path in sorted([*ENGINE.glob("components/**/*.c"), *ENGINE.glob("tasks/**/*.c")]):
        text = read_with_own_headers(path, set())
        if not re.search(r"^const Pst(Component|Task)Info \w+ =", text, re.MULTILINE):
            continue
        for start, note in NOTES.items():
            if f'#include "{start}' in text:
                used.add(start)
                if not re.search(note, text):
                    yield f"{path.name} includes {start}, but has no {note}"
    yield from (f"nothing includes {start}, so this test is out of date" for start in NOTES.keys() - used)


def find_unexported_libraries():
    names = re.findall(r"#define (PST_LIBRARY_\w+)", (ENGINE / "connections/pst-library-names.h").read_text())
    exported = (ENGINE / "export/pst-export-runtime.c").read_text()
    assert names
    return [f"no export takes {name}" for name in names if name not in exported]


def main():
    checks = {"notes": find_missing_notes, "libraries": find_unexported_libraries}
    print(f"1..{len(checks)}")
    for number, (name, check) in enumerate(checks.items(), 1):
        faults = list(check())
        print(f"{'not ok' if faults else 'ok'} {number} /loads/{name}", *faults, sep="\n# ")


if __name__ == "__main__":
    main()
