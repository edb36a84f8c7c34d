"""The one file reader, on files as programs and people save them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import tracemalloc
import zipfile
from datetime import datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stream_monitor.extract.fields import Fields
from stream_monitor.extract.values import Bad
from stream_monitor.files import FileReader, json_records, source, workbook
from stream_monitor.files.source import MAX_RECORD
from textdrift import InputError, reject_reason

TEXTS = ["null", "NA", "007", 'He said "no", twice; then left', "two\nlines", "Café 订单 ✅", "tab\there"]
ROWS = [{"id": str(number), "text": text, "user_intent": f"i{number % 2}"} for number, text in enumerate(TEXTS)]


def table(rows=ROWS, header=None, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([header or list(rows[0]), *(row.values() for row in rows)])
    return out.getvalue()


def jsonl(rows=ROWS, **options):
    return "".join(json.dumps(row, **options) + "\n" for row in rows)


def parquet(rows=ROWS):
    out = io.BytesIO()
    pq.write_table(rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows), out)
    return out.getvalue()


def xlsx(*sheets):
    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(list(row))
    book.save(out)
    return out.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def by_column(rows=ROWS, index=str):
    return {name: {index(number): row[name] for number, row in enumerate(rows)} for name in rows[0]}


def reader_of(path, text="text", format=None, encoding="utf-8", **roles):
    fields = Fields(text_field=text, **{f"{role}_field": field for role, field in roles.items()})
    return FileReader([str(path)], fields, format=format, encoding=encoding)


@pytest.fixture
def read(tmp_path):
    """Save the content and read it back as (texts, rejections, other values)."""

    def read(name, content, *arguments, **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        reader = reader_of(path, *arguments, **options)
        batches = list(reader)
        rejected = [pair for batch in batches for pair in batch.rejected.items()]
        rows = [row for batch in batches for row in batch.positions]
        assert sorted(rows + [row for row, _ in rejected]) == list(range(reader.tally.records))
        assert reader.tally.usable == len(rows)
        values = [value for batch in batches for column in batch.columns.values() for value in column]
        return [text for batch in batches for text in batch.texts], rejected, values

    return read


CELLS = [list(row.values()) for row in ROWS]
SAVED = {
    "plain.csv": table(),
    "bom.csv": "\ufeff" + table(),
    "lf.csv": table(lineterminator="\n"),
    "cr.csv": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons.csv": table(delimiter=";"),
    "pipes.csv": table(delimiter="|"),
    "tabs.csv": table(delimiter="\t"),
    "tabs.tsv": table(delimiter="\t"),
    "excel.txt": table(delimiter="\t"),
    "CAPITALS.CSV": table(),
    "header.csv": table(header=["ID ", " Text ", "User Intent"]),
    "padded.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "title.csv": "Support export, March\r\n\r\n" + table(),
    "title-is-the-name.csv": "Text\r\n" + table(),
    "details.csv": "Source,text\r\nRows,7\r\n,,\r\n" + table(),
    "sep.csv": "sep=;\r\n" + table(delimiter=";"),
    "empty-rows.csv": table().replace("\r\n", "\r\n\r\n,,\r\n  \r\n"),
    "joined.csv": table(ROWS[:3]) + table(ROWS[3:]),
    "trailing.csv": table().replace("\r\n", ",\r\n"),
    "no-suffix-csv": table(),
    "no-suffix-title": "Export\r\n" + table(delimiter=";"),
    "plain.jsonl": jsonl(),
    "utf8.ndjson": "\ufeff" + jsonl(ensure_ascii=False).replace("\n", "\r\n \r\n"),
    "nan.jsonl": jsonl([{**row, "rating": float("nan")} for row in ROWS]),
    "lines.json": jsonl(),
    "no-suffix-jsonl": jsonl(),
    "array.json": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2),
    "array.jsonl": json.dumps(ROWS, indent=2),
    "no-suffix-json": json.dumps(ROWS, indent=2),
    "jq.json": jsonl(indent=2),
    "envelope.json": json.dumps({"count": 7, "tags": [{"a": 1}], "data": ROWS}, indent=1),
    "pandas-columns.json": json.dumps(by_column()),
    "pandas-named-index.json": json.dumps(by_column(index="row {}".format), indent=1),
    "pandas-index.json": json.dumps(dict(enumerate(ROWS))),
    "pandas-index-of-names.json": json.dumps({f"row {row['id']}": row for row in ROWS}),
    "pandas-split.json": json.dumps({"columns": list(ROWS[0]), "index": list(range(len(ROWS))), "data": CELLS}),
    "pandas-split-no-index": json.dumps({"columns": list(ROWS[0]), "data": CELLS}),
    "pandas-table.json": json.dumps({"schema": {"fields": [{"name": "text"}], "primaryKey": ["id"]}, "data": ROWS}),
    "lists.json": json.dumps({name: [row[name] for row in ROWS] for name in ROWS[0]}),
    "spark.csv": table(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "plain.xlsx": xlsx([ROWS[0], *CELLS]),
    "title.xlsx": xlsx([["Text"], [], ["Rows", 7], ["ID", "Text ", "User Intent"], *CELLS[:2], [], *CELLS[2:]]),
    "sheets.xlsx": xlsx([["Notes"], ["By hand"]], [ROWS[0], [*CELLS[0], "a note"], *CELLS[1:3]], [ROWS[0], *CELLS[3:]]),
    "no-suffix-xlsx": xlsx([ROWS[0], *CELLS]),
    "plain.parquet": parquet(),
    "no-suffix-parquet": parquet(),
}


COMPRESS = {"": bytes, ".gz": gzip.compress, ".zst": zstd, ".bz2": bz2.compress, ".xz": lzma.compress}


@pytest.mark.parametrize("suffix", COMPRESS)
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_records(read, name, suffix):
    content = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    name, content = name + suffix, b"".join(map(COMPRESS[suffix], (content[:99], content[99:])))  # as `cat` joins
    assert read(name, content, label="user_intent") == (TEXTS, [], [row["user_intent"] for row in ROWS])


@pytest.mark.parametrize("name", ["title.csv", "plain.jsonl", "plain.xlsx", "plain.parquet"])
def test_a_zip_archive_of_one_file(read, name):
    assert read("a.zip", zipped({f"export/{name}": SAVED[name], f"__MACOSX/._{name}": "x"}))[0] == TEXTS


@pytest.mark.parametrize("name", ["texts.txt", "texts"])
@pytest.mark.parametrize(
    "texts",
    [
        ["[urgent] where is it", "text", "{curly}", "42", 'a "quote'],
        ["Hello, where is it", "Thanks, that helps", "Well, no"],
        ["send me a", "text, please", "or call"],
        ["send me a", "text, please", "ok, thanks"],
        ["text, please", "or call"],
        ["one text"],
    ],
)
def test_plain_text_is_one_text_a_line(read, name, texts):
    assert read(name, "\ufeff" + "\r\n\r\n".join(texts)) == (texts, [], [])


def test_a_lone_column_keeps_its_commas(read):
    assert read("a.csv", 'text\nHello, you\n""\n"a, b"\ntext\n') == (
        ["Hello, you", "a, b", "text"],
        [(1, "empty_text")],
        [],
    )


@pytest.mark.parametrize("name", ["a.csv", "no-suffix"])
@pytest.mark.parametrize("separator", ",;|")
def test_a_sentence_under_a_lone_name_is_no_header(read, name, separator):
    texts = ["please help", "send a text; text; now", "ok; fine; thanks", "a; b; c"]
    texts = [text.replace(";", separator) for text in texts]
    assert read(name, "\n".join(["text", *texts]))[0] == texts
    assert read("a.csv", "Text\nid; text\n1; hello\n2; bye\n")[0] == ["hello", "bye"]


@pytest.mark.parametrize("seed", range(5))
def test_sparks_backslashes_before_quotes(read, seed):
    rng = random.Random(seed)
    pieces = ['"', '"', "ab", " ", ",", "\n", "C:\\temp"]
    texts = ["x" + "".join(rng.choices(pieces, k=rng.randrange(8))) + '"y' for _ in range(300)] + ['5"', 'a ", b']
    cells = ('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)
    content = "id,text,folder\n" + "".join(f"1,{cell},D:\\new\n" for cell in cells)
    assert read("a.csv", content, label="folder") == (texts, [], ["D:\\new"] * len(texts))


def test_a_backslash_is_no_escape_in_standard_csv(read):
    texts = ["ends in \\", '{"a": "say \\"no\\""}', "\\\\server, share"]
    assert read("a.csv", table([{"text": text, "id": "1"} for text in texts], quoting=csv.QUOTE_ALL))[0] == texts


@pytest.mark.parametrize(
    ("content", "path"),
    [
        (CELLS, "1"),
        (dict(enumerate(TEXTS)), "text"),
        ({"name": "body", "index": list(range(len(TEXTS))), "data": TEXTS}, "body"),
        (by_column([{"input": {"question": text}, "id": 1} for text in TEXTS]), "input.question"),
        ({"columns": [0, 1, 2], "data": CELLS}, "1"),
        (by_column([dict(enumerate(row)) for row in CELLS]), "1"),
    ],
)
def test_pandas_series_and_tables_without_names(read, content, path):
    assert read("a.json", json.dumps(content), path)[0] == TEXTS


def test_a_workbooks_cells_are_text_and_its_dates_are_times(read):
    content = xlsx([["text", "at"], [42, datetime(1970, 1, 2)], ["a_x000D_\nb", 25_571.5], [None, 1]])
    assert read("a.xlsx", content, label="at")[:2] == (["42", "a\r\nb"], [(2, "empty_text")])
    assert read("a.xlsx", content, time="at")[2] == [86_400, 2.5 * 86_400]


def test_what_is_held_whole_has_a_limit(read, monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_UNPACKED", 1_000)
    monkeypatch.setattr(json_records, "MAX_OBJECT", 100)
    with pytest.raises(InputError, match="unpacks to more than"):
        read("a.xlsx", SAVED["plain.xlsx"])
    with pytest.raises(InputError, match="more than 100 characters"):
        read("a.json", SAVED["pandas-columns.json"])


@pytest.mark.parametrize("counts", [(1, 1), (1, 500), (500, 1), (500, 500, 500), (0, 5), (5, 0)])
def test_parquet_files_end_to_end_are_refused(read, counts):
    tables = [pa.table({"text": pa.array([f"text {row}" for row in range(count)], pa.string())}) for count in counts]
    with pytest.raises(InputError, match="several Parquet files"):
        read("a.parquet", b"".join(map(parquet, tables)))


@pytest.mark.parametrize("first", ["7", "chat"])
def test_a_cell_that_says_text_is_no_header(read, first):
    rows = f"{first},text,hello\n{first},text,bye\n"
    assert read("a.csv", "id,type,text,notes\n" + rows)[0] == ["hello", "bye"]
    for header in ("id,type,body\n", ",type,body\n"):
        with pytest.raises(InputError, match="type, body"):
            read("a.csv", header + rows)


def test_a_header_below_details_of_the_same_width(read):
    assert read("a.csv", "Exported,today\nRows,2\nid,text\n1,hello\n2,bye\n")[0] == ["hello", "bye"]


def test_json_may_nest_800_levels(read):
    record = '{"text": "deep", "a": ' + "[" * 800 + "]" * 800 + "}"
    assert read("a.jsonl", record)[0] == read("a.json", record)[0] == ["deep"]


def test_an_endless_line_is_passed_over_in_bounded_memory(read):
    content = gzip.compress(b"a" * 10_000_000) * 30 + gzip.compress(b"\nfine\n")
    tracemalloc.start()
    try:
        assert read("a.txt.gz", content) == (["fine"], [(0, "too_large")], [])
        assert tracemalloc.get_traced_memory()[1] < 5 * MAX_RECORD
    finally:
        tracemalloc.stop()


def test_bad_json_records_are_counted_by_reason(read):
    bad = {
        b'{"text": "cut o': "undecodable",
        b'{"text": null}': "missing_text",
        b'{"id": 1}': "missing_text",
        b'{"text": ""}': "empty_text",
        b'{"text": " \\n"}': "empty_text",
        b'{"text": 7}': "not_text",
        b'{"text": ["a"]}': "not_text",
        b"\xff\xfe": "undecodable",
        b'{"text": "caf\xe9"}': "undecodable",
        b'{"text": "\\ud800"}': "undecodable",
        b'{"text": "deep", "a": ' + b"[" * 200_000 + b"]" * 200_000 + b"}": "undecodable",
        b'{"text": "' + b"a" * MAX_RECORD + b'"}': "too_large",
    }
    texts, rejected, _ = read("a.jsonl", b"".join(line + b'\n{"text": "fine"}\n' for line in bad))
    assert texts == ["fine"] * len(bad)
    assert rejected == [(2 * index, reason) for index, reason in enumerate(bad.values())]


def test_a_stray_quote_or_comma_costs_one_row(read):
    content = 'id,text\n0,"never closed\n1,one\n2,"two\nlines"\n3,shifted, cells\n4,four\n5,"cut off\n6,six\n'
    malformed = [(row, "malformed_row") for row in (0, 3, 5)]
    assert read("a.csv", content) == (["one", "two\nlines", "four", "six"], malformed, [])


def test_tsv_without_quoting_keeps_its_quotes(read):
    texts = ['"Great" product', '"open', "plain", '5" nails', '"opened', "between", 'nails of 5"']
    assert read("a.tsv", "text\tid\n" + "".join(f"{text}\t1\n" for text in texts))[:2] == (texts, [])


def test_a_probability_may_have_a_decimal_comma(read):
    content = "text;p\none, two;0,25\n0,5;[0.5,0.5]\n"
    assert read("a.csv", content, probabilities="p") == (["one, two", "0,5"], [], ["0.25", "[0.5,0.5]"])


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl", "a.parquet"])
def test_a_text_of_900_kb_is_read_whole(read, name):
    rows = [{"text": text, "id": "1"} for text in ("long " * 180_000, "short")]
    content = {"a.csv": table, "a.json": json.dumps, "a.jsonl": jsonl, "a.parquet": parquet}[name](rows)
    assert read(name, content)[0] == read("no-suffix", content)[0] == [row["text"] for row in rows]


@pytest.mark.parametrize(
    "name",
    [
        "plain.csv",
        "title.csv",
        "no-suffix-csv",
        "plain.jsonl",
        "array.json",
        "plain.parquet",
        "plain.xlsx",
        "pandas-columns.json",
        "pandas-index.json",
        "pandas-split.json",
    ],
)
def test_a_wrong_field_lists_those_that_exist(read, name):
    with pytest.raises(InputError, match=r"no field 'body'. Its fields are: id, text, user_intent\..*--text-field"):
        read(name, SAVED[name], "body")
    with pytest.raises(InputError, match=r"no field 'tag'. Its fields are: id, text, user_intent\..*--label-field"):
        read(name, SAVED[name], label="tag")


def test_a_wrong_field_is_refused_before_any_batch(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text(jsonl([{"message": {"body": "hi"}}] * 30_000))
    reader = reader_of(path)
    with pytest.raises(InputError, match=r"fields are: message\.body"):
        next(iter(reader))
    assert reader.tally.records == 10_000


def test_a_field_may_first_appear_late(read):
    texts, rejected, _ = read("a.jsonl", jsonl([{"id": 1}] * 5_000 + [{"text": "here"}]))
    assert (texts, len(rejected)) == (["here"], 5_000)


@pytest.mark.parametrize(("name", "save"), [("a.jsonl", jsonl), ("a.parquet", parquet)])
def test_nested_fields_and_chats(read, name, save):
    chat = [{"role": "user", "content": "first"}, {"role": "user", "content": "last"}, {"role": "bot", "content": "no"}]
    content = save([{"event": {"body": "nested"}, "messages": chat}])
    assert read(name, content, "event.body")[0] == ["nested"]
    assert read(name, content, "messages")[0] == ["last"]


def test_an_array_of_strings_needs_no_field(read):
    assert read("a.json", json.dumps(TEXTS))[0] == TEXTS


def test_parquet_bytes_and_nanoseconds(read):
    times = pa.array([1_700_000_000_000_000_001] * 3, pa.timestamp("ns", "Europe/Paris"))
    content = parquet(pa.table({"text": [b"fine", b"\xff", None], "at": times}))
    texts, rejected, values = read("a.parquet", content, time="at")
    assert (texts, rejected) == (["fine"], [(1, "undecodable"), (2, "missing_text")])
    assert values == [1_700_000_000]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1251"])
def test_another_encoding_is_refused_until_it_is_named(read, encoding):
    texts = ["Где мой заказ?", "where is it"]
    content = "\n".join(texts).encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        read("a.txt", content)
    assert read("a.txt", content, encoding=encoding)[0] == texts


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "has no records"),
        ("a.jsonl", "\n\n", {}, "has no records"),
        ("a.csv", "id,text\n", {}, "has no records"),
        ("a.json", "[]", {}, "has no records"),
        ("a.jsonl", '{"text": null}\n{"text": 1}\n', {}, r"no usable text.*1 missing_text \(row 0\); 1 not_text"),
        ("a.txt", "one\ntwo\n", {"text": "body"}, "without fields.*Leave out --text-field"),
        ("a.txt", "one\ntwo\n", {"label": "tag"}, "without fields.*Leave out --label-field"),
        ("a.csv", "where is it\nhello\n", {}, "--format text"),
        ("a.csv", "Text,TEXT\na,b\n", {}, "'Text' and 'TEXT'"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"\n', {}, "not valid JSON at line 4"),
        ("a.json", '[\n{"text": "a"}\n{"text": "b"}]', {}, "not valid JSON at line 3"),
        ("a.json", "[" * 200_000, {}, "nested too deeply"),
        ("a.json", '["' + "a" * (MAX_RECORD + 9), {}, "more than 16,000,000 characters"),
        ("a.jsonl.gz", gzip.compress(jsonl().encode())[:-20], {}, "cut-off gzip"),
        ("a.jsonl.zst", zstd(jsonl().encode())[:-20], {}, "cut-off zstd"),
        ("a.zip", zipped({"a.csv": table(), "b.csv": table()}), {}, "must hold one file"),
        ("a.zip", zipped({"a.csv": table()})[:-30], {}, "cannot be unpacked"),
        ("a.jsonl.xz", lzma.compress(jsonl().encode())[:-20], {}, "cut-off xz"),
        ("a.xlsx", SAVED["plain.xlsx"][:-200], {}, "cannot be read as a workbook"),
        ("a.json", json.dumps(CELLS), {}, "Its fields are: 0, 1, 2"),
        ("a.jsonl", '{"a": {"body": "hi"}}', {"text": "a"}, "one of: a.body"),
        ("a.parquet", parquet()[:-20], {}, "cannot be read as Parquet"),
        ("a.xlsx", random.Random(0).randbytes(5_000), {}, "not utf-8 text"),
        ("a.txt", "one\n", {"encoding": "klingon"}, "--encoding must be"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_an_unusable_file_gets_a_message_with_the_cause(read, name, content, options, message):
    with pytest.raises(InputError, match=message):
        read(name, content, **options)


def test_format_overrides_the_name(read):
    assert read("a.csv", "where, is it\nhello\n", format="text")[0] == ["where, is it", "hello"]


@pytest.mark.parametrize("seed", range(20))
def test_random_texts_survive_every_format(read, seed):
    rng = random.Random(seed)
    pieces = [*"ab ,;|\t\"'\\{}[]:é语😀\n\u2028", "\r\n", "text", "NA", '""']
    texts = ["x" + "".join(rng.choices(pieces, k=rng.randrange(60))) for _ in range(rng.choice([1, 30, 5_000]))]
    rows = [{"id": rng.random(), "text": text} for text in texts]
    assert read("a.csv", table(rows, delimiter=rng.choice(",;\t")))[0] == texts
    assert read("a.jsonl", jsonl(rows, ensure_ascii=seed % 2))[0] == texts
    assert read("a.json", json.dumps(rows, indent=rng.choice([None, 1]), ensure_ascii=seed % 2))[0] == texts


@pytest.mark.parametrize(
    "name",
    [
        "plain.csv",
        "tabs.tsv",
        "plain.jsonl",
        "indented.json",
        "plain.parquet",
        "zip.gz",
        "spark.csv",
        "pandas-columns.json",
        "pandas-split.json",
    ],
)
def test_random_damage_gives_usable_texts_or_an_input_error(read, name):
    rng = random.Random(name)
    whole = SAVED.get(name) or gzip.compress(jsonl().encode(), mtime=0)
    for _ in range(200):
        content = bytearray(whole.encode() if isinstance(whole, str) else whole)
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(content))
            content[start : start + rng.randrange(3)] = rng.choice([b'"', b"\n", b",", b"\0", b"[", rng.randbytes(2)])
        try:
            texts, _, _ = read(name, bytes(content))
        except InputError:
            continue
        assert texts
        assert not any(map(reject_reason, texts))


@pytest.mark.parametrize("long", ["text", "label"])
@pytest.mark.parametrize(("name", "save"), [("a.jsonl", jsonl), ("a.parquet", parquet)])
def test_long_values_are_held_a_few_at_a_time(tmp_path, name, save, long):
    content = save([{"text": "hi", "label": "a", long: "x" * 100_000}] * 500)
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    tracemalloc.start()
    try:
        assert sum(len(batch.texts) for batch in reader_of(tmp_path / name, label="label")) == 500
        assert tracemalloc.get_traced_memory()[1] < 30_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("name", "save"), [("a.csv", table), ("a.jsonl", jsonl), ("a.json", json.dumps)])
def test_memory_does_not_grow_with_the_file(tmp_path, name, save):
    def peak(count):
        path = tmp_path / name
        path.write_text(save([{"id": row, "text": f"order {row} " * 20} for row in range(count)]))
        tracemalloc.start()
        try:
            assert sum(len(batch.texts) for batch in reader_of(path)) == count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100_000) < 1.3 * peak(26_000)


def test_lines_are_the_same_wherever_a_block_ends(tmp_path, monkeypatch):
    rng, path = random.Random(0), tmp_path / "a.txt"
    monkeypatch.setattr(source, "MAX_RECORD", 20)
    for size in range(1, 20):
        monkeypatch.setattr(source, "_BLOCK", size)
        lines = ["é" * rng.choice([1, 3, 18, 25, 70]) + rng.choice(["\n", "\r\n", "\r"]) for _ in range(50)]
        path.write_bytes("".join(lines).encode())
        with source.open_source(str(path)) as opened:
            read = [line for line in opened.lines() if line != "\n"]  # the end of a long line's CRLF may be left
        assert read == [line if len(line) <= 20 else Bad.TOO_LARGE for line in lines]
