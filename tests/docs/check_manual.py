"""Checks that the manual's links lead somewhere, and that its XML examples fit the schema of package files.

Usage: check_manual.py PENSTOCK
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
OTHER_FORMATS = ("<tests ", "<knowledge-base ")
# An example is a whole package or a part of one, and must be valid in one of these places.
PLACES = (
    "{}",
    '<package format="1">{}</package>',
    '<package format="1"><data-flow name="Flow">{}</data-flow></package>',
)


def list_anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def find_broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", CODE.sub("", page.read_text("utf-8"))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in list_anchors(target)):
            yield f"{page.relative_to(ROOT)}: the link to {link} leads nowhere"


def list_examples(pages: list[Path]) -> Iterator[tuple[Path, str]]:
    for page in pages:
        for example in re.findall(r"```xml\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            if example.startswith(OTHER_FORMATS):
                ElementTree.fromstring(example)
            else:
                yield page, example


def find_invalid_examples(pages: list[Path], schema: Path) -> Iterator[str]:
    trials = []
    for number, (page, example) in enumerate(list_examples(pages)):
        files = tuple(f"{schema.parent}/{number}-{i}.xml" for i in range(len(PLACES)))
        for file, place in zip(files, PLACES):
            Path(file).write_text(place.format(re.sub(r">\s*\.\.\.\s*<", "><", example)), "utf-8")
        trials.append((page, example, files))
    command = ["xmllint", "--noout", "--schema", str(schema), *(file for _, _, files in trials for file in files)]
    verdicts = subprocess.run(command, capture_output=True, errors="replace").stderr.splitlines()
    for page, example, files in trials:
        if not any(f"{file} validates" in verdicts for file in files):
            reasons = [line for line in verdicts if line.startswith(files)]
            yield "\n".join([f"{page.relative_to(ROOT)}: this example does not fit the schema", example, *reasons])


def main() -> int:
    pages = sorted(ROOT.glob("docs/*.md"))
    readmes = [path for folder in ("app", "engine", "po", "ui") for path in (ROOT / folder).rglob("README.md")]
    index = (ROOT / "README.md").read_text("utf-8")
    faults = [f"README.md does not list {page.name}" for page in pages if f"(docs/{page.name})" not in index]
    for page in [ROOT / "README.md", *pages, *readmes]:
        faults += find_broken_links(page)
    with tempfile.TemporaryDirectory() as folder:
        schema = Path(folder) / "penstock.xsd"
        schema.write_bytes(subprocess.check_output([sys.argv[1], "schema"]))
        faults += find_invalid_examples(pages, schema)
    print("\n".join(faults) or f"{len(pages)} pages checked")
    return 1 if faults or not pages else 0


if __name__ == "__main__":
    sys.exit(main())
