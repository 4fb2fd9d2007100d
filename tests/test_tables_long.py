"""Tables whose later rows hold what their first rows do not show, and what a table knows of its file."""

import os
import threading

import numpy as np
import polars as pl
import pytest
from saved import opened, parquet, workbook

import shrinkpath as sh
from shrinkpath.data.tables import body, lines
from shrinkpath.data.tables.reading import open_table
from shrinkpath.errors import ON_COMMAND_LINE

HEIGHT, AT = 600, 400
ROWS = [(f"s{i}", i + 0.25, "word") for i in range(HEIGHT)]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(lines, "BLOCK", 200)


def with_line(line, separator=",", decimal=".", end="\n"):
    text = [separator.join(map(str, row)).replace(".", decimal) for row in [("id", "x", "w"), *ROWS]]
    return end.join([*text[: AT + 1], line, *text[AT + 1 :], ""])


@pytest.mark.parametrize(
    ("line", "way", "row"),
    [
        *((line, {}, None) for line in ("", ",,", ' , ,""', '"","",""', "# a,b,c", "#note", "## a,b,c")),
        ("#12,1,w", {}, ("#12", 1, "w")),
        *((f"t,{cell},w", {}, ("t", None, "w")) for cell in ("", "NA", ".", " n/a ", "NaN", "NAN", '"NA"')),
        ("t,1 ,NA", {}, ("t", 1, None)),
        ('t,"1,234.5",w', {}, ("t", 1234.5, "w")),
        ('t,1,5" disk', {}, ("t", 1, '5" disk')),
        ('t,1, "a, b" ', {}, ("t", 1, "a, b")),
        ('t,1,"a, ""b"""', {}, ("t", 1, 'a, "b"')),
        ('t,1,"' + "a,b,c\n" * 30 + 'z"', {}, ("t", 1, "a,b,c\n" * 30 + "z")),
        ("t,1,w,", {}, ("t", 1, "w")),
        ('t,1,"a\r\nb"', {"end": "\r\n"}, ("t", 1, "a\nb")),
        ("t;1.234;w", {"separator": ";", "decimal": ","}, ("t", 1234, "w")),
        ("t;1,5;a.b", {"separator": ";", "decimal": ","}, ("t", 1.5, "a.b")),
        ("t\t1  w", {"separator": " "}, ("t", 1, "w")),
    ],
)
def test_a_late_line_of_another_kind(tmp_path, line, way, row):
    table = opened(tmp_path, with_line(line, **way))
    assert table.frame.rows() == ROWS[:AT] + [row] * bool(row) + ROWS[AT:]
    assert table.place(table.frame.height - 1).startswith(f"line {HEIGHT + 2 + line.count(chr(10))} of")


@pytest.mark.parametrize(
    ("line", "way", "message"),
    [
        ("t,1", {}, "line 402, has 2 cells"),
        ('"t,u",1', {}, "line 402, has 2 cells"),
        ("t,1\nu,1,w,x", {}, "line 402, has 2 cells"),
        ("t,1,w,x", {}, "line 402, has 4 cells"),
        ("t,1\r,w", {}, "line 402, has 2 cells"),
        ("t  w", {"separator": " "}, "line 402, has 2 cells"),
        ('t,1,"w', {}, "line 402, has a quote that is not closed"),
        ("t;2.5;w", {"separator": ";", "decimal": ","}, "line 402, column 'x', is '2.5'.* one decimal mark"),
        ("t\t2,5\tw", {"separator": "\t"}, "line 402, column 'x', is '2,5'.* one decimal mark"),
    ],
)
def test_a_late_fault(tmp_path, line, way, message):
    with pytest.raises(sh.InputError, match=message):
        opened(tmp_path, with_line(line, **way))


def test_a_last_block_of_one_empty_line(tmp_path):
    assert opened(tmp_path, f"a,b\n1,{'x' * 300}\n\n").frame.rows() == [(1, "x" * 300)]


def test_a_late_word_makes_its_column_text(tmp_path):
    assert opened(tmp_path, with_line("t,<0.1,w")).frame["x"][AT - 1 : AT + 1].to_list() == ["399.25", "<0.1"]


def test_a_late_comma_tells_what_the_points_above_mean(tmp_path):
    frame = opened(tmp_path, "a\tb\n" + "1.234\tx\n" * HEIGHT + "1,5\tx\n").frame
    assert frame["a"].to_list() == [1234] * HEIGHT + [1.5]


def test_an_untidy_file_is_parsed_once_and_by_polars(tmp_path, monkeypatch):
    rows = [(f's"{i}', "Köln, Nord", i + 0.5 if i % 7 else None) for i in range(HEIGHT)]
    text = (f'"s""{i}","{site}",{x or "NA"}' for i, (_, site, x) in enumerate(rows))
    parsed, parse = [], body.Body.parse
    monkeypatch.setattr(body.Body, "parse", lambda self, guess: parsed.append(guess) or parse(self, guess))
    monkeypatch.delattr(lines, "_written")
    assert opened(tmp_path, "\r\n".join(["\ufeffTrial 7", '"id","site","x"', *text])).frame.rows() == rows
    assert [guess.plain.tolist() for guess in parsed] == [[False, False, True]]


@pytest.mark.parametrize(
    ("saved", "options"),
    [
        ("x,id\n1,007\n2,NA\n3,\n4, 1.50\n", {}),
        ("gene;a;b;c;d\nx;1;2;3;4\n\nid;007;NA;; 1.50\n", {"transpose": True}),
        (workbook(a=[["x", "id"], [1, "007"], [2, "NA"], [3], [4, "1.50"]]), {}),
        (parquet(pl.DataFrame({"id": ["007", "NA", None, "1.50"]})), {}),
    ],
    ids=range(4),
)
def test_a_column_as_written(tmp_path, saved, options):
    table = opened(tmp_path, saved, **options)
    assert table.frame["id"].cast(pl.Float64).to_list() == [7, None, None, 1.5]
    assert table.written("id").to_list() == ["007", "NA", None, "1.50"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes")
def test_a_pipe_is_read_once(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["Title\n" + with_line("t,007,w")], daemon=True).start()
    table = open_table(pipe)
    assert (table.written("x")[AT], table.place(AT)) == ("007", f"line 403 of {pipe}")
    assert np.array_equal(table.frame["x"][:AT], np.arange(AT) + 0.25)


def test_the_command_has_its_own_names_for_the_options(tmp_path):
    before = ON_COMMAND_LINE.set(True)
    try:
        with pytest.raises(sh.InputError, match="set --separator or --header"):
            opened(tmp_path, with_line("t,1"))
    finally:
        ON_COMMAND_LINE.reset(before)
