"""The inputs that each fuzzer starts from, and the words that it tries."""

import re
import struct
from collections.abc import Callable, Iterator
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
EXAMPLES = TESTS.parent / "data" / "examples"
SECTOR_BYTES = 512

TABLES = [
    'a,b,c\n1,"x ""y""\nz",2.50\n-3,,1e2\nTotal,,5\n',
    "sep=;\r\nTitle\r\n\r\nc;a;b;\r\n1.234,5;7;NULL;\r\n",
    "a||b||c\n1/31/2024||2024-03-01 17:05:00 +01:00||(7.25)\n",
    "a\tb\tc\n{0E984725-C51C-4BF4-9960-E1C80E27ABA0}\t0xFF\t12:00:00.5\n",
    "2024-03-01,2024-03-01T17:05:00Z,1.5e-3\n",
    "a b  c\n 1abc9.5\n12de\n",
]

WORKBOOK_PARTS = [
    "<r><l Type='x/officeDocument' Target='/xl/book.xml'/></r>",
    "<w xmlns:r='urn:r'><workbookPr date1904='1'/><sheets><sheet name='S' r:id='a'/></sheets>"
    "<definedNames><definedName name='Block'>'S'!$A$1:$B$4</definedName></definedNames></w>",
    "<r><l Id='a' Type='x/worksheet' Target='sheet.xml'/><l Type='x/styles' Target='styles.xml'/>"
    "<l Type='x/sharedStrings' Target='strings.xml'/></r>",
    "<s><numFmts><numFmt numFmtId='164' formatCode='[h]:mm &quot;d&quot;'/></numFmts>"
    "<cellXfs><xf numFmtId='0'/><xf numFmtId='14'/><xf numFmtId='164'/></cellXfs></s>",
    "<s><si><t>a</t></si><si><r><t>b_x0021_</t></r><rPh><t>c</t></rPh></si></s>",
    "<s><sheetData><row r='1'><c t='s'><v>0</v></c><c t='s'><v>1</v></c>"
    "<c t='inlineStr'><is><t>c</t></is></c></row><row><c r='A2' s='1'><v>45352.5</v></c>"
    "<c t='b'><v>1</v></c><c><f>1+2</f><v>3E-1</v></c></row>"
    "<row r='4'><c t='e'><v>#N/A</v></c><c t='d'><v>2024-03-01</v></c><c s='2'><v>1.5</v></c>"
    "</row></sheetData></s>",
]


def for_each_setup(content: bytes, n_setups: int) -> Iterator[bytes]:
    """The first byte chooses the source's properties; from 128 on, it is read twice."""
    for first in [*range(n_setups), *range(128, 128 + n_setups)]:
        yield bytes([first]) + content


def delimited() -> Iterator[bytes]:
    for table in TABLES:
        yield from for_each_setup(table.encode(), 9)
    yield b"\5" + ("Title\n" + TABLES[0]).encode("utf-16")
    for path in sorted(EXAMPLES.glob("*.csv")):
        yield b"\0" + path.read_bytes()[:600]


def json() -> Iterator[bytes]:
    yield from for_each_setup(b'{"a":1,"b":"\\u00e9\\ud83d\\ude00","c":-2.5e1}\n{"a":null}\n', 3)
    yield from for_each_setup(b'[{"a":[1,{"x":true}],"b":{"c":false}}]', 3)
    yield b"\2" + (EXAMPLES / "tracking.json").read_bytes()


def xlsx() -> Iterator[bytes]:
    return for_each_setup("\f".join(WORKBOOK_PARTS).encode(), 4)


def biff(records: list[tuple[int, bytes]]) -> bytes:
    return b"".join(struct.pack("<HH", kind, len(body)) + body for kind, body in records)


def xls() -> Iterator[bytes]:
    def start(sheet_offset: int) -> bytes:
        return biff([
            (0x809, b"\0\6"), (0x85, struct.pack("<I", sheet_offset) + b"\0\0\1\0S"),
            (0x22, b"\1\0"), (0x41E, b"\xA4\0\2\0\0yy"), (0xE0, b"\0\0\0\0"),
            (0xE0, b"\0\0\xA4\0"), (0xFC, b"\1\0\0\0\1\0\0\0\2\0\0\xE9"), (0x3C, b"\1\xAC\x20"),
            (0x0A, b""),
        ])

    stream = start(len(start(0))) + biff([
        (0x809, b"\0\6"), (0xFD, bytes(10)), (0x204, b"\0\0\1\0\0\0\1\0\0z"),
        (0x06, b"\1\0\1\0\0\0\0\0\0\0\0\0\xFF\xFF"), (0x207, b"\2\0\0ok"),
        (0x203, b"\1\0\2\0\0\0" + struct.pack("<d", 1.5)),
        (0xBD, b"\2\0\0\0\0\0\xEF\xFF\xFF\xFF\1\0\6\0\0\0\1\0"), (0x205, b"\3\0\0\0\0\0\7\1"),
        (0x0A, b""),
    ])
    file = bytearray(11 * SECTOR_BYTES)
    file[60:2 * SECTOR_BYTES] = b"\xFF" * (2 * SECTOR_BYTES - 60)
    entry = 2 * SECTOR_BYTES + 128
    texts = {0: b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", 30: b"\x09",
             entry: "Workbook".encode("utf-16-le"), 3 * SECTOR_BYTES: stream}
    numbers = {48: 1, 76: 0, 2 * SECTOR_BYTES + 76: 1, entry + 64: 18, entry + 116: 2,
               entry + 120: 8 * SECTOR_BYTES}
    numbers |= {SECTOR_BYTES + 4 * sector: sector + 1 for sector in range(2, 9)}
    for offset, text in texts.items():
        file[offset:offset + len(text)] = text
    for offset, number in numbers.items():
        struct.pack_into("<I", file, offset, number)
    return for_each_setup(bytes(file), 4)


def raw() -> Iterator[bytes]:
    """The fuzzer's checksum of anything is 0."""
    file = bytearray((TESTS / "format-1" / "rows" / "sorted.raw").read_bytes())
    block = 16
    while block < len(file):
        tag, size = struct.unpack_from("<4sI", file, block)
        file[block + 8:block + 16] = bytes(8)
        body = block + 16
        block = body + size
        for chunk in range(body + 16, body + size, 16) if tag == b"ROWS" else []:
            block += struct.unpack_from("<Q", file, chunk)[0]
            file[chunk + 8:chunk + 16] = bytes(8)
    return for_each_setup(bytes(file), 1)


def expression() -> Iterator[bytes]:
    for path in sorted((TESTS / "expression").glob("*.tsv")):
        for line in path.read_bytes().splitlines():
            yield line.split(b"\t")[0]
    yield b'@i - 1 + @u * @d == LEN(@s) ? DATEADD("d", @i, @t) : @[User::t]'


def package() -> Iterator[bytes]:
    for folder in (EXAMPLES, TESTS):
        for path in sorted(folder.rglob("*.penstock")):
            yield path.read_bytes()


def dtsx() -> Iterator[bytes]:
    for path in sorted(TESTS.rglob("*.dtsx")):
        yield path.read_bytes()


def checkpoint() -> Iterator[bytes]:
    lines = (TESTS / "format-1" / "checkpoint" / "loop.checkpoint").read_bytes().splitlines()[2:]
    records = [line[9:] for line in lines]
    for count in range(1, len(records) + 1):
        yield b"\n".join(records[:count])
    yield (b"begun ('/Each/1/Add',)\nundone ('/Each',)\nfailed ('/Gate', [])\n"
           b"done ('/Each', [(0, 'User::rows', 1, (['a', 'int32'], [b'3', b'']))])")


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    make.__name__: make
    for make in (delimited, json, xlsx, xls, raw, expression, package, dtsx, checkpoint)
}


def words(seeds: list[bytes]) -> list[bytes]:
    """The names, tags and attributes in the seeds."""
    pattern = rb"""[\w:-]{2,40}=["'][\w .:-]{0,20}["']|[A-Za-z_][\w:.-]{2,40}"""
    return sorted({word for seed in seeds for word in re.findall(pattern, seed)})
