"""Tables as people, Windows and spreadsheets save them."""

import csv
import io

import pandas as pd
import pytest

from tests.formats.samples import records, save
from uwdash import limits
from uwdash.errors import InputError
from uwdash.formats import SeveralParts, read_boxes
from uwdash.formats.spreadsheet import table_csv

TABLES = {
    "mot": "1,1,1010.5,20,30,40,0.9,-1,-1,-1\n2,1,12.25,20,30,40,0.75,-1,-1,-1\n",
    "named": "Frame,Track ID,x (px),y,w,h,score,species\n"
    "1,1,1010.5,20,30,40,0.9,NA\n2,1,12.25,20,30,40,0.75,NA\n",
    "viame": "1,,0,1010.5,20,1040.5,60,0.9,-1,NA,0.9\n1,,1,12.25,20,42.25,60,0.75,-1,NA,1\n",
}
SAVED_AS = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last newline": str.rstrip,
    "utf-16 with tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "trailing cells": lambda text: text.replace("\n", ",,\n") + ",,,,\n",
    "title": lambda text: "Dive 12, 2024\n\n" + text,
    "title with numbers": lambda text: "Dive,12,depth,340,year,2024\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "empty rows and comments": lambda text: text.replace("\n", "\n\n# checked\n"),
    "spaces": lambda text: text.replace(",", ", "),
    "quotes": lambda text: "".join(f'"{row}"\n'.replace(",", '","') for row in text.splitlines()),
}


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_boxes(tmp_path, kind, way):
    name = "unlabelled" if kind == "mot" else "NA"
    assert records(read_boxes(save(tmp_path / "a.csv", SAVED_AS[way](TABLES[kind])))) == [
        (1, "1", [1010.5, 20, 1040.5, 60], 0.9, name),
        (2, "1", [12.25, 20, 42.25, 60], 0.75, name),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "y2,x2,y1,x1,frame\n60,1040.5,20,1010.5,1\n",
        "frame,cx,cy,width,height\n,px,px,px,px\n1,1025.5,40,30,40\n",
        "frame,left,top,width,height\n0,1010.5,20,30,40\n",
        "# frame, id, bb_left, bb_top, bb_width, bb_height, conf, x, y, z\n"
        "1,-1,1010.5,20,30,40,1,7,7,7\n",
        "V1,V2,V3,V4,V5,V6\n1,-1,1010.5,20,30,40\n",
        "1,-1,1010.5,20,30,40,1,nan,nan,nan\n",
        "0,1,2,3,4,5\n1,-1,1010.5,20,30,40\n",
        " ,Area,X,Y,BX,BY,Width,Height,Frame\n1,900,1024,41,1010.5,20,30,40,1\n",
        "frame,x (centre),y (centre),w,h\n1,1025.5,40,30,40\n",
        "frame,x,y,width (mm),height (mm),width (px),height (px)\n1,1010.5,20,3,4,30,40\n",
        "frame,x,y,bw,bh,width,height\n1,1010.5,20,30,40,1920,1080\n",
        "frame,x,y,w,h,species\n1,1010.5,20,30,40,\n2,,,,,none\n",
        "  1  -1  1010.5  20  30  40\n",
        'frame,x,y,w,h\n1,"1,010.5",20,30,40\n',
        "frame;x;y;w;h\n1;1.010,5;20;30;40\n",
        "frame;x;y;w;h\n1;1\N{NO-BREAK SPACE}010,5;20;30;40\n",
    ],
)
def test_one_box_in_many_spellings(tmp_path, text):
    expected = [(1, "-1", [1010.5, 20, 1040.5, 60], 1, "unlabelled")]
    assert records(read_boxes(save(tmp_path / "a.csv", text))) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('frame,x,y,w,h\n1,"1,010",20,30,40\n', "line 2: left is '1,010'.*thousands"),
        ("frame,x,y,w,h\n1,10,5,20,30,40\n", "line 2: the row has 6 cells"),
        ("frame,x,y,w,h\n1,10,20,30,40\n2,10,5,20,30,40\n", "line 3: the row has 6 cells"),
        ("1,-1,5,5,5,5,1,-1,-1,-1\n" * 70 + "1,-1,5,5,5,5,1,-1,-1,-1" * 2, "line 71: .* 19 cells"),
        ("frame,x,y,w,h\n1,10,20,30,40\n2,10,20,,\n", "line 3: a coordinate"),
        ("frame,id,x,y,w,h\n1,1,,,,\n", "line 2: a coordinate"),
        ("id,frame,x,y,w,h\n1,1,5,5,5,5\nTotal,1,5,5,5,5\n", "line 3: this row of totals"),
        ("frame,x (%),y (%),w (%),h (%)\n1,10,20,30,40\n", "must be in pixels"),
        ("video,frame,x,y,w,h\na,1,5,5,5,5\n,2,5,5,5,5\n", "line 3: the row names no video"),
        ("file,frame,x,y,w,h\na.mp4,1,5,5,5,5\nb.mp4,1,5,5,5,5\n", "'a.mp4', 'b.mp4'"),
        ("1,1,0.5,0.5,0.1,0.1\n", "fractions of the image"),
        ("frame,id,x,y\n1,1,20,30\n", "line 1: the header needs columns x1"),
        ('frame,x,y,w,h,species\n1,5,5,5,5,"cod\n2,5,5,5,5,eel\n', "line 2: a quotation mark"),
        ("day,depth,temp,sal,o2,ph\n1,10,4,35,3,7\n", "line 1: the header needs"),
        ("time,x,y,w,h\n1,1,20,30,5\n", "needs a column named frame"),
        ("frame,x,y,w,h\n1,0.5,0.5,0.1,0.1\n", "fractions of the image"),
        ("frame,x,y,w,h,species\n1,5,5,5,5,Échino\n".encode("cp1252"), "line 2: .*not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_boxes(save(tmp_path / "a.csv", content))


@pytest.mark.parametrize(
    ("header", "rows", "expected"),
    [
        ("class,name", ("0,cod", "1,eel"), [("-1", 1, "cod"), ("-1", 1, "eel")]),
        ("class,name", ("2,1.jpg", "2,2.jpg"), [("-1", 1, "class 2")] * 2),
        ("file,species", ("1.jpg,cod", "2.jpg,cod"), [("-1", 1, "cod")] * 2),
        ("id,tracking_id", ("1,7", "2,7"), [("7", 1, "unlabelled")] * 2),
        ("id,ignore", ("7,TRUE", "7,"), [("7", 0, "unlabelled"), ("7", 1, "unlabelled")]),
        ("species,", ("cod,\n", "cod,a remark"), [("-1", 1, "cod")] * 2),
    ],
)
def test_the_columns_beside_the_box(tmp_path, header, rows, expected):
    text = f"frame,x,y,w,h,{header}\n1,5,5,5,5,{rows[0]}\n2,5,5,5,5,{rows[1]}\n"
    found = records(read_boxes(save(tmp_path / "a.csv", text)))
    assert [(id, score, name) for _, id, _, score, name in found] == expected


def test_mot_text_in_fractions_becomes_pixels(tmp_path):
    path = save(tmp_path / "a.txt", "1,1,0.5,0.25,0.25,0.5\n")
    assert read_boxes(path, size=(200, 100)).xyxy.tolist() == [[100, 25, 150, 75]]


def test_spellings_of_one_name_are_one_species(tmp_path):
    names = ["Échino loveni", "E\u0301chino\u00a0loveni", " ÉCHINO_LOVENI"]
    text = "frame,x,y,w,h,species\n" + "".join(f"1,5,5,5,5,{name}\n" for name in names)
    assert read_boxes(save(tmp_path / "a.csv", text)).species_names == ("Échino loveni",)


def test_a_table_of_several_videos_takes_a_part(tmp_path):
    path = save(tmp_path / "a.csv", "video,frame,id,x,y,w,h\na,1,1,5,5,5,5\nb,1,1,7,5,5,5\n")
    assert read_boxes(path, part="b", role="truth").xyxy.tolist() == [[7, 5, 12, 10]]
    with pytest.raises(SeveralParts, match="'a', 'b'"):
        read_boxes(path)


def test_excel_and_foreign_parquet_read_as_their_csv(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    clean = save(tmp_path / "a.csv", TABLES["named"])
    table = pd.read_csv(clean, keep_default_na=False)
    table.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"notes": ["murky"]}).to_excel(book, sheet_name="about", index=False)
        table.to_excel(book, sheet_name="boxes", index=False, startrow=2, startcol=1)
    for name in ("a.parquet", "a.xlsx"):
        assert records(read_boxes(tmp_path / name)) == records(read_boxes(clean))

    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    for cell, cause in [("D5", "sheet boxes, line 5: left is 'x'"), ("XFD999999", "too many")]:
        book["boxes"][cell] = "x"
        book.save(tmp_path / "a.xlsx")
        with pytest.raises(InputError, match=cause):
            read_boxes(tmp_path / "a.xlsx")


def test_a_sheet_is_measured_by_its_last_column(tmp_path, monkeypatch):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["frame", "x", "y", "w", "h", *["note"] * 25])
    book.active.append([1, 5, 5, 5, 5])
    book.save(tmp_path / "a.xlsx")
    monkeypatch.setattr(limits, "CELLS_IN_SHEET", 30_000)
    assert len(read_boxes(tmp_path / "a.xlsx")) == 1


def test_an_exported_table_holds_no_formula():
    names = pd.Categorical(["=1+1", "@x", "Aegina"])
    table = pd.DataFrame({"+a": names, "b": ["-x", None, "a\r=1"], "mota": [-0.5, 1, None]})
    rows = csv.reader(io.StringIO(table_csv(table).decode("utf-8-sig"), newline=""))
    assert list(rows) == [
        ["'+a", "b", "mota"],
        ["'=1+1", "'-x", "-0.5"],
        ["'@x", "", "1.0"],
        ["Aegina", "a\r=1", ""],
    ]
    assert table["+a"][0] == "=1+1"
