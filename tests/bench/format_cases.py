"""The rows of formats.py, and each format that it reads and writes them in. To add a format, add a line to CASES."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import compare

# Name: (type, DuckDB's type, width, what the summary takes)
COLUMNS = {"id": ("int64", "BIGINT", 10, "sum"), "device": ("guid", "UUID", 38, "count"),
           "city": ("string", "VARCHAR", 16, ""), "quantity": ("int16", "SMALLINT", 8, "sum"),
           "price": ("decimal(16,4)", "DECIMAL(16,4)", 14, "sum"), "reading": ("float64", "DOUBLE", 24, "maximum"),
           "is_open": ("bool", "BOOLEAN", 7, "count"), "day": ("date", "DATE", 10, "minimum"),
           "seen": ("timestamp(3)", "TIMESTAMP", 23, "maximum"), "note": ("string", "VARCHAR", 48, "count")}
ROWS = """SELECT i AS id, md5(i::VARCHAR)::UUID AS device,
    ['Berlin', 'São Paulo', 'Zürich', 'Washington, DC', 'Lyon', 'Oslo'][1 + (hash(i, 1) % 6)::INT] AS city,
    nullif(hash(i, 2) % 20, 0)::SMALLINT AS quantity,
    (((hash(i, 3) % 90000000)::INT - 9000000) * 0.0001)::DECIMAL(16,4) AS price,
    (hash(i, 4) % 100000000) / 7919 AS reading, hash(i, 5) % 3 = 0 AS is_open,
    DATE '2019-01-01' + (hash(i, 6) % 2500)::INT AS day,
    TIMESTAMP '2020-01-01' + to_milliseconds((hash(i, 7) % 90000000000)::BIGINT) AS seen,
    ['ref ', 'R&D ', 'parcel ', 'größe ', '12" pipe ', 'order ', 'lot ', NULL][1 + (hash(i, 8) % 8)::INT]
        || md5((-i)::VARCHAR)[:4 + (hash(i, 9) % 28)::INT] AS note
    FROM range({rows}) t(i)"""
TYPES_SQL = {name: column[1] for name, column in COLUMNS.items()}
DECLARED = "".join(f"<column name='{name}' type='{column[0]}'/>" for name, column in COLUMNS.items())
ROWS_PER_SMALL_FILE = 100
DEBIAN_PYTHON = "/usr/bin/python3"  # has the modules that apt installs


@dataclass
class Case:
    title: str
    source: str  # a component named In, which reads from the folder in/
    destination: str = ""  # a component that writes In to {folder}
    read_sql: str = ""  # DuckDB's table
    write_sql: str = ""  # what follows its COPY rows TO
    make: Callable[[], object] | None = None  # adds to in/ what the destination does not write
    max_rows: int | None = None
    piped: str = ""  # the file to send to standard input
    connections: str = ""


def run_sql(sql: str) -> list[str]:
    return [compare.DUCKDB, "-bail", "-c", sql]


def read_csv(path: str, options: str = "") -> str:
    return (f"""read_csv('{path}', header = true, auto_detect = false, quote = '"', escape = '"', """
            f"columns = {TYPES_SQL} {options})")


def source(kind: str, path: str, attributes: str = "", columns: str = DECLARED) -> str:
    return f"<{kind}-source name='In' Path='{path}' {attributes}>{columns}</{kind}-source>"


def destination(kind: str, name: str, attributes: str = "", columns: str = "") -> str:
    return (f"<{kind}-destination name='Out' from='In' Path='{{folder}}/{name}' {attributes}>{columns}"
            f"</{kind}-destination>")


def delimited(title: str, attributes: str = "", read_options: str | None = None, write_options: str | None = None,
              name: str = "rows.csv") -> Case:
    return Case(title, source("flat-file", f"in/{name}", attributes),
                destination("flat-file", name, attributes, "".join(f"<column name='{each}'/>" for each in COLUMNS)),
                "" if read_options is None else read_csv(f"in/{name}", read_options),
                "" if write_options is None else f"'out/{name}' (HEADER {write_options})")


def laid_out(title: str, attributes: str, last: str = "") -> Case:
    """Every column has its width, but for the one named by `last`."""
    widths = {name: "" if name == last else f"Width='{column[2]}'" for name, column in COLUMNS.items()}
    read = "".join(f"<column name='{name}' type='{COLUMNS[name][0]}' {width}/>" for name, width in widths.items())
    written = "".join(f"<column name='{name}' {width}/>" for name, width in widths.items())
    return Case(title, source("flat-file", "in/rows.txt", attributes, read),
                destination("flat-file", "rows.txt", attributes, written))


def json(title: str, name: str, layout: str, options: str = "") -> Case:
    return Case(title, source("json", f"in/{name}"), destination("json", name),
                f"read_json('in/{name}', format = '{layout}', columns = {TYPES_SQL})",
                f"'out/{name}' (FORMAT json {options})")


def dirty(title: str, kind: str, name: str, read_sql: str) -> Case:
    """Over half of the days are words, which are ignored. The earliest day is not among them."""
    rows = ("SELECT * REPLACE (if(day > '2022-01-01', 'unknown ' || id, day::VARCHAR) AS day) "
            f"FROM {read_csv('plain.csv')}")
    read_sql = read_sql.replace("'day': 'DATE'", "'day': 'VARCHAR'")
    return Case(title, source(kind, f"in/{name}", "OnError='ignore'"),
                read_sql=f"(SELECT * REPLACE (try_cast(day AS DATE) AS day) FROM {read_sql})",
                make=lambda: compare.output_of(run_sql(f"COPY ({rows}) TO 'in/{name}'")))


def make_xml(spelling: str, row: str) -> None:
    """`spelling` is that of one value, and `row` has a {} for them all."""
    values = ", ".join(f"""format('{spelling.format(name=name)}',
        replace(replace({name}::VARCHAR, '&', '&amp;'), '"', '&quot;'))""" for name in COLUMNS)
    compare.output_of(run_sql(f"""COPY (SELECT '<rows xmlns="urn:example">' UNION ALL
        SELECT format('{row}', concat({values})) FROM {read_csv('plain.csv')} UNION ALL SELECT '</rows>')
        TO 'in/rows.xml' (HEADER false, QUOTE '')"""))


def make_small_files() -> None:
    header, *lines = Path("plain.csv").read_bytes().splitlines(keepends=True)
    for first in range(0, len(lines), ROWS_PER_SMALL_FILE):
        Path(f"in/{first:09}.csv").write_bytes(b"".join([header, *lines[first:first + ROWS_PER_SMALL_FILE]]))


def make_parquet() -> None:
    compare.output_of(run_sql(f"COPY (FROM {read_csv('plain.csv')}) TO 'in/rows.parquet'"))


def make_xls() -> None:
    kinds = [column[0] for column in COLUMNS.values()]
    compare.output_of([DEBIAN_PYTHON, str(compare.HERE / "make_xls.py"), "plain.csv", "in/rows.xls", *kinds])


GERMAN = "Delimiter=';' Locale='de-DE'"
GERMAN_SQL = (", delim = ';', decimal_separator = ',', dateformat = '%d.%m.%Y',"
              " timestampformat = '%d.%m.%Y %H:%M:%S.%g'")
LATIN_SQL = ", encoding = 'latin-1'"  # the same bytes, for these rows
IMPORTED = r"Layout='by-column' Spelling='ssis' Encoding='windows-1252' RowDelimiter='\r\n'"
ATTRIBUTES = "".join(f"<column name='{name}' type='{column[0]}' source='@{name}'/>" for name, column in COLUMNS.items())
CASES = {
    "plain": delimited("UTF-8, commas, ISO dates", "", "", ""),
    "long-separator": delimited("A separator of two characters", "Delimiter='~~'", ", delim = '~~'", ", SEP '~~'"),
    "german": delimited("Semicolons, decimal commas, day first", GERMAN, GERMAN_SQL),
    "windows-1252": delimited("Windows-1252", "Encoding='windows-1252'", LATIN_SQL),
    "utf-16": delimited("UTF-16", "Encoding='UTF-16'", ", encoding = 'utf-16'"),
    "fixed-width": laid_out("Fixed widths", "Layout='fixed-width'"),
    "ragged-right": laid_out("Fixed widths, ragged right", "Layout='ragged-right'", "note"),
    "imported": delimited("As imported: by column, SSIS's spelling, Windows-1252, quoted", IMPORTED, LATIN_SQL,
                          ", FORCE_QUOTE *, NEW_LINE '\\r\\n'"),
    "imported-bare": delimited("The same with bars, unquoted", IMPORTED + " Delimiter='|' TextQualifier=''",
                               LATIN_SQL + ", delim = '|', strict_mode = false", ", SEP '|', QUOTE ''"),
    "imported-ragged": laid_out("The same, ragged right", IMPORTED + " TextQualifier=''", "note"),
    "dirty": dirty("A date that is not one in over half of the rows", "flat-file", "rows.csv", read_csv("in/rows.csv")),
    "gzip": delimited("gzip", "", "", "", "rows.csv.gz"),
    "zstd": delimited("zstd", "", "", "", "rows.csv.zst"),
    "small-files": Case(f"Files of {ROWS_PER_SMALL_FILE} rows, by wildcard", source("flat-file", "in/*.csv"),
                        read_sql=read_csv("in/*.csv"), make=make_small_files),
    "pipe": Case("A pipe to standard input", source("flat-file", "-"), read_sql=read_csv("/dev/stdin"),
                 make=lambda: os.link("plain.csv", "in/rows.csv"), piped="in/rows.csv"),
    "json-lines": json("JSON Lines", "rows.jsonl", "newline_delimited"),
    "json": json("A JSON array", "rows.json", "array", ", ARRAY true"),
    "json-dirty": dirty("JSON Lines with the same bad dates", "json", "rows.jsonl",
                        f"read_json('in/rows.jsonl', format = 'newline_delimited', columns = {TYPES_SQL})"),
    "xml": Case("XML, values in elements", source("xml", "in/rows.xml", "RowPath='row'"),
                make=lambda: make_xml("<{name}>{{}}</{name}>", "<row>{}</row>")),
    "xml-attributes": Case("XML, values in attributes", source("xml", "in/rows.xml", "RowPath='row'", ATTRIBUTES),
                           make=lambda: make_xml(' {name}="{{}}"', "<row{}/>")),
    "xlsx": Case("An .xlsx workbook", source("excel", "in/rows.xlsx"), destination("excel", "rows.xlsx"),
                 max_rows=1_000_000),
    "xls": Case("An .xls workbook", source("excel", "in/rows.xls"), make=make_xls, max_rows=50_000),
    "raw": Case("A raw file; DuckDB with Parquet", source("raw-file", "in/rows.raw"),
                destination("raw-file", "rows.raw"), "'in/rows.parquet'", "'out/rows.parquet'", make=make_parquet),
    "sqlite": Case("A SQLite table",
                   f"<database-source name='In' Connection='In' Table='rows'>{DECLARED}</database-source>",
                   "<database-destination name='Out' from='In' Connection='Out' Table='rows' CreateIfMissing='true'/>",
                   connections="<sqlite-connection name='In' Path='in/rows.db'/>"
                               "<sqlite-connection name='Out' Path='{folder}/rows.db'/>"),
}
