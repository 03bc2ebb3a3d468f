"""breadth.py's cases for the transforms."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from breadth_inputs import TABLES, source


@dataclass
class Case:
    flow: str  # the components, of which the last is named Job
    results: dict[str, str | None]  # each path that is stored, and DuckDB's query for the same rows if it has one
    is_ordered: bool = True  # whether DuckDB gives the rows in Penstock's order
    is_checked: bool = True  # not where the rows are drawn at random or come from the clock
    share: int = 1  # the large input is divided by this
    columns: str = ""  # those to store, unless all
    prepare: Callable[[int], None] | None = None  # makes further inputs for so many rows

    @property
    def rows_to_each(self) -> int:
        """How many rows of the input's size make one of those that it reads."""
        return TABLES["t" if "'t.raw'" in self.flow else "essays"][1]


def job(tag: str, columns: str, content: str = "", attributes: str = "", table: str = "t") -> str:
    return f"{source(table, columns)}<{tag} name='Job' from='{table}' {attributes}>{content}</{tag}>"


def keys(names: str) -> str:
    return "".join(f"<key column='{name}'/>" for name in names.split())


def sort(columns: str, by: str, order: str, attributes: str = "", table: str = "t") -> Case:
    return Case(job("sort", columns, keys(by), attributes, table),
                {"Job": f"SELECT {columns.replace(' ', ', ')} FROM {table} ORDER BY {order}"})


def aggregate(by: str, sql: str, *measures: str, attributes: str = "") -> Case:
    pairs = [measure.split() for measure in measures]
    columns = " ".join(dict.fromkeys(by.split() + [column for _, column in pairs]))
    content = "".join(f"<column name='m{i}' operation='{operation}' source='{column}'/>"
                      for i, (operation, column) in enumerate(pairs))
    return Case(job("aggregate", columns, keys(by) + content, attributes),
                {"Job": f"SELECT {sql} FROM t GROUP BY ALL"}, is_ordered=False)


def aggregate_floats(by: str) -> Case:
    """Rounded to float32, because DuckDB's sums depend on the order of the rows."""
    content = """<column name='s' operation='sum' source='x' type='float32'/>
                 <column name='a' operation='average' source='y' type='float32'/>"""
    return Case(job("aggregate", f"{by} x y", keys(by) + content),
                {"Job": f"SELECT {by}, fsum(x)::FLOAT, favg(y)::FLOAT FROM t GROUP BY ALL"}, is_ordered=False)


def lookup(key: str) -> Case:
    return Case(source("ref", f"{key} label") + job("lookup", f"id {key}", keys(key) + "<column name='label'/>",
                                                    "reference='ref'"),
                {"Job": f"SELECT id, {key}, label FROM t JOIN ref USING ({key})"}, is_ordered=False)


def join(tag: str, kind: str, left: str, right: str) -> Case:
    is_sorted = tag == "merge-join"
    return Case(source("t", f"{left} price", left * is_sorted) + source("ref", f"{right} label", right * is_sorted)
                + f"""<{tag} name='Job' left='t' right='ref' JoinType='{kind}'><key column='{left}' right='{right}'/>
                      <column left='price'/><column right='label'/></{tag}>""",
                {"Job": f"SELECT price, label FROM t {kind} JOIN ref ON t.{left} = ref.{right}"}, is_ordered=False)


def character_map(operation: str, sql: str | None = None, share: int = 1, more: str = "") -> Case:
    return Case(job("character-map", "intl", f"<column source='intl' {operation}='true' {more}/>"),
                {"Job": sql and f"SELECT {sql} FROM t"}, share=share)


def make_documents(rows: int) -> None:
    os.makedirs("documents", exist_ok=True)
    for i in range(rows):
        Path(f"documents/{i}").write_text(f"document {i} " * 20)


SOME = "id code price seen"
SELECT_SOME = "SELECT id, code, price, seen"
FILE_NAMES = "<derived-column name='Named' from='t'><column name='file'>(DT_WSTR,20)id</column></derived-column>"

COMPONENTS = {
    "derived-column": Case(job("derived-column", "qty price code", """<column name='total'>qty * price</column>
                               <column name='kind'>LEFT(code, 2) + (qty > 60 ? "-bulk" : "")</column>"""),
                           {"Job": """SELECT qty, price, code, qty * price, left(code, 2)
                                      || CASE WHEN qty > 60 THEN '-bulk' WHEN qty <= 60 THEN '' END FROM t"""}),
    "derived-column:errors": Case(job("derived-column", "big slot", "<column name='r'>big / slot</column>",
                                      "OnError='ignore'"), {"Job": "SELECT big, slot, big // slot FROM t"}),
    "data-conversion": Case(job("data-conversion", "price_text seen_text big", """<column source='big' type='string'/>
                                <column source='price_text' type='decimal(12,2)'/>
                                <column source='seen_text' type='timestamp'/>"""),
                            {"Job": "SELECT price_text::DECIMAL(12,2), seen_text::TIMESTAMP, big::VARCHAR FROM t"}),
    "data-conversion:format": Case(job("data-conversion", "born_german seen", """
                                       <column source='born_german' type='date' Format='dd.MM.yyyy'/>
                                       <column source='seen' type='string' Format='dd/MM/yyyy HH:mm:ss'/>"""),
                                   {"Job": """SELECT strptime(born_german, '%d.%m.%Y')::DATE,
                                                     strftime(seen, '%d/%m/%Y %H:%M:%S') FROM t"""}),
    "data-conversion:loose-format": Case(
        job("data-conversion", "seen_american",
            "<column source='seen_american' type='timestamp' Format='M/d/yyyy h:mm:ss a'/>"),
        {"Job": "SELECT strptime(seen_american, '%-m/%-d/%Y %-I:%M:%S %p') FROM t"}),
    "data-conversion:month-names": Case(
        job("data-conversion", "born", "<column source='born' type='string' Format='d MMM yyyy'/>"),
        {"Job": "SELECT strftime(born, '%-d %b %Y') FROM t"}),
    "data-conversion:number-format": Case(job("data-conversion", "price", """
                                              <column source='price' type='string' Format='#,##0.00'/>"""),
                                          {"Job": "SELECT format('{:,.2f}', price::DOUBLE) FROM t"}),
    "data-conversion:locale": Case(job("data-conversion", "price_german", """
                                       <column source='price_german' type='decimal(12,2)'/>""", "Locale='de-DE'"),
                                   {"Job": "SELECT replace(price_german, ',', '.')::DECIMAL(12,2) FROM t"}),
    "data-conversion:ssis": Case(job("data-conversion", "seen_american", """
                                     <column source='seen_american' type='timestamp'/>""", "Spelling='ssis'"),
                                 {"Job": "SELECT strptime(seen_american, '%-m/%-d/%Y %-I:%M:%S %p') FROM t"}),
    "data-conversion:errors": Case(job("data-conversion", "dirty", "<column source='dirty' type='int32'/>",
                                       "OnError='ignore'"), {"Job": "SELECT try_cast(dirty AS INTEGER) FROM t"}),
    "data-conversion:error-output": Case(job("data-conversion", "dirty", "<column source='dirty' type='int32'/>",
                                             "OnError='redirect'"), {"Job": None, "Job/Error": None}, share=20),
    "copy-column": Case(job("copy-column", SOME, "<column name='again' source='code'/>"),
                        {"Job": f"{SELECT_SOME}, code FROM t"}),
    "conditional-split": Case(job("conditional-split", "id code y", "<case name='Low'>y &lt; 1</case>"),
                              {"Job/Low": "SELECT id, code, y FROM t WHERE y < 1",
                               "Job/Default": "SELECT id, code, y FROM t WHERE y >= 1"}),
    "multicast": Case(job("multicast", SOME), {"Job": f"{SELECT_SOME} FROM t", "Job/Output": f"{SELECT_SOME} FROM t"}),
    "lookup:integer": lookup("ref_id"),
    "lookup:text": lookup("code"),
    "lookup:few-keys": Case(
        source("essays", "id email") + job("lookup", "id qty",
                                           "<key column='qty' reference='id'/><column name='email'/>",
                                           "reference='essays' OnError='ignore'"),
        {"Job": "SELECT t.id, qty, essays.email FROM t LEFT JOIN essays ON qty = essays.id"}, is_ordered=False),
    "lookup:misses": Case(source("ref", "ref_id label") + job(
        "lookup", "id", "<key column='id' reference='ref_id'/><column name='label'/>",
        "reference='ref' OnError='ignore'"),
        {"Job": "SELECT id, label FROM t LEFT JOIN ref ON id = ref.ref_id"}, is_ordered=False),
    "lookup:partial-cache": Case(job("lookup", "id ref_id", keys("ref_id") + "<column name='slot'/>",
                                     "Connection='Db' Table='members' CacheType='partial' OnError='ignore'"),
                                 {"Job": None}, share=20),
    "fuzzy-lookup": Case(source("ref", "ref_id label") + job(
        "fuzzy-lookup", "note", "<key column='note' reference='label'/><column name='ref_id'/>", "reference='ref'"),
        {"Job": None}, share=200),
    "term-lookup": Case(source("ref", "label") + job("term-lookup", "id note", "",
                                                     "reference='ref' Column='note' RefTermColumn='label'"),
                        {"Job": None}, share=20),
    "join:inner": join("join", "inner", "code", "code"),
    "join:full": join("join", "full", "id", "ref_id"),
    "join:many-partners": Case(
        source("t", "ref_id qty") + source("t", "ref_id slot", name="other")
        + """<join name='Job' left='t' right='other'><key column='ref_id'/><column left='qty'/><column right='slot'/>
             </join>""", {"Job": "SELECT a.qty, b.slot FROM t a JOIN t b USING (ref_id)"}, is_ordered=False),
    "cache-transform": Case(job("cache-transform", SOME, keys("id"), "Path='out/rows.cache'"), {"Job": None}),
    "slowly-changing-dimension": Case(job("slowly-changing-dimension", "ref_id slot", keys("ref_id")
                                          + "<attribute column='slot'/>", "Connection='Db' Table='members'"),
                                      {"Job/New": None, "Job/Unchanged": None, "Job/Changing Attribute Updates": None}),
    "union-all": Case(source("t", SOME) + source("t", SOME, name="u")
                      + "<union-all name='Job'><input from='t'/><input from='u'/></union-all>",
                      {"Job": f"{SELECT_SOME} FROM t UNION ALL {SELECT_SOME} FROM t"}),
    "sort:integer": sort("big id", "big id", "big, id"),
    "sort:float": sort("x id", "x", "x NULLS FIRST, id"),
    "sort:lone-integer": sort("qty", "qty", "qty NULLS FIRST"),
    "sort:text": sort("email price", "email", "email"),
    "sort:few-values": sort("city id", "city", "city NULLS FIRST, id"),
    "sort:decimal": sort("price id", "price", "price NULLS FIRST, id"),
    "sort:guid": sort("guid", "guid", "guid"),
    "sort:sorted": sort(SOME, "id", "id"),
    "sort:long-rows": sort("email essay", "email", "email", table="essays"),
    "sort:long-keys": sort("essay id", "essay", "essay", table="essays"),
    "sort:ignore-case": sort("note id", "note", "note COLLATE NOCASE NULLS FIRST, id", "IgnoreCase='true'"),
    "sort:collation": sort("intl id", "intl", "intl COLLATE de NULLS FIRST, id", "Collation='de'"),
    "sort:few-distinct": Case(job("sort", "city qty", keys("city qty"), "EliminateDuplicates='true'"),
                              {"Job": "SELECT DISTINCT city, qty FROM t ORDER BY ALL NULLS FIRST"}),
    "sort:distinct": Case(job("sort", "code", keys("code"), "EliminateDuplicates='true'"),
                          {"Job": "SELECT DISTINCT code FROM t ORDER BY code"}),
    "merge": Case(source("t", "id code", "id") + source("t", "id code", "id", "u")
                  + "<merge name='Job' left='t' right='u'/>",
                  {"Job": "SELECT id, code FROM t UNION ALL SELECT id, code FROM t ORDER BY id"}),
    "merge-join": join("merge-join", "left", "parent", "ref_id"),
    "aggregate:no-key": aggregate("", "sum(price), min(x), max(note), count(seen)",
                                  "sum price", "minimum x", "maximum note", "count seen"),
    "aggregate:few-groups": aggregate("city", "city, sum(price), avg(qty), max(seen)",
                                      "sum price", "average qty", "maximum seen"),
    "aggregate:floats": aggregate_floats("qty"),
    "aggregate:floats-by-day": aggregate_floats("born"),
    "aggregate:floats-many-groups": aggregate_floats("ref_id"),
    "aggregate:guids": aggregate("guid", "guid, count(qty)", "count qty"),
    "aggregate:runs": aggregate("parent", "parent, sum(qty), max(y)", "sum qty", "maximum y"),
    "aggregate:several-keys": aggregate("slot qty flag", "slot, qty, flag, sum(big)", "sum big"),
    "aggregate:totals": aggregate("", "sum(big), max(y), count(qty)", "sum big", "maximum y", "count qty"),
    "aggregate:many-groups": aggregate("ref_id", "ref_id, sum(price), min(email)", "sum price", "minimum email"),
    "aggregate:all-distinct": aggregate("email", "email, sum(price), count(qty)", "sum price", "count qty"),
    "aggregate:distinct-integers": aggregate("big", "big, count(qty)", "count qty"),
    "aggregate:count-distinct": aggregate("city", "city, count(DISTINCT code)", "count-distinct code"),
    "aggregate:count-distinct-all": aggregate("", "count(DISTINCT big)", "count-distinct big"),
    "aggregate:ignore-case": aggregate("", "count(DISTINCT lower(intl))", "count-distinct intl",
                                       attributes="IgnoreCase='true'"),
    "pivot": Case(job("pivot", "parent slot price", keys("parent") + "".join(
        f"<column name='{slot}' source='price'/>" for slot in range(4)), "PivotKey='slot'"),
        {"Job": "PIVOT t ON slot IN (0, 1, 2, 3) USING first(price) GROUP BY parent"}, is_ordered=False),
    "unpivot": Case(job("unpivot", "id y z", "<column source='y'/><column source='z'/>"),
                    {"Job": "UNPIVOT (SELECT id, y, z FROM t) ON y, z"}),
    "fuzzy-grouping": Case(job("fuzzy-grouping", "note", keys("note")), {"Job": None}, share=200),
    "term-extraction": Case(job("term-extraction", "note", "", "Column='note' WordOrPhrase='both'"), {"Job": None},
                            share=20),
    "database-command": Case(job("database-command", "ref_id", """<sql>UPDATE members SET slot = ref_id % 4
                                 WHERE ref_id = ?</sql><parameter column='ref_id'/>""", "Connection='Db'"),
                             {"Job": None}, share=20),
    "row-count": Case(job("row-count", SOME, "", "VariableName='n'"), {"Job": f"{SELECT_SOME} FROM t"}),
    "character-map:case": character_map("Uppercase", "upper(intl)"),
    "character-map:linguistic": character_map("Uppercase", share=20, more="LinguisticCasing='true' Locale='tr'"),
    "character-map:width": character_map("FullWidth", share=20),
    "character-map:kana": character_map("Hiragana", share=20),
    "character-map:chinese": character_map("SimplifiedChinese", share=20),
    "data-cleansing": Case(job("data-cleansing", "city code", "<column source='city'/><column source='code'/>",
                               "KnowledgeBase='base.xml'"), {"Job": None}, share=20),
    "audit": Case(job("audit", "id", "<column name='package' item='PackageName'/>"),
                  {"Job": "SELECT id, 'Bench' FROM t"}),
    "percentage-sampling": Case(job("percentage-sampling", SOME),
                                {"Job": f"{SELECT_SOME} FROM t USING SAMPLE 10% (bernoulli, 1)"}, is_checked=False),
    "row-sampling": Case(job("row-sampling", SOME, "", "SamplingValue='5000'"),
                         {"Job": f"{SELECT_SOME} FROM t USING SAMPLE 5000 ROWS"}, is_checked=False),
    "balanced-data-distributor": Case(job("balanced-data-distributor", SOME, "<output name='A'/><output name='B'/>"),
                                      {"Job/A": f"{SELECT_SOME} FROM t WHERE id // 1000 % 2 = 0",
                                       "Job/B": f"{SELECT_SOME} FROM t WHERE id // 1000 % 2 = 1"}),
    "import-column": Case(source("t", "id") + FILE_NAMES + """<import-column name='Job' from='Named' Folder='documents'>
                          <column name='body' path='file' type='string'/></import-column>""",
                          {"Job": "SELECT content FROM read_text('documents/*')"}, is_ordered=False, share=200,
                          columns="body", prepare=make_documents),
    "export-column": Case(source("t", "id email") + FILE_NAMES + """<export-column name='Job' from='Named' Folder='out'>
                          <column source='email' path='file'/></export-column>""", {"Job": None}, share=200),
    "data-mining-query": Case(job("data-mining-query", "x y z", "<column name='guess'/>", "Path='tree.pmml'"),
                              {"Job": None}),
    "script-transform": Case(job("script-transform", "id code", """<column name='size' type='int64'/>
                                 <lua>function process (row) row.size = row.id + #row.code; emit (row) end</lua>"""),
                             {"Job": None}, share=20),
}
