import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.formats.samples import records, save, save_zip, school, species
from uwdash.errors import InputError
from uwdash.formats import SeveralParts, read_annotations, read_boxes, write_boxes

ROW = "1,1,10,20,30,40"


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: read_boxes(save(tmp_path / "a.txt", text), **options)


@pytest.mark.parametrize(
    ("tail", "confidence", "name"),
    [
        ("", 1, "unlabelled"),
        (",0.9", 0.9, "unlabelled"),
        (",0.9,2,1", 0.9, "Coho"),
        (",0.9,-1,-1", 0.9, "unlabelled"),
        (",-1,2,1,0", 1, "unlabelled"),
        (",,2,1", 1, "Coho"),
        (",nan,1,1", 1, "NA"),
    ],
)
def test_the_column_count_decides_what_a_column_means(tmp_path, read, tail, confidence, name):
    save(tmp_path / "labels.txt", "\ufeffNA\r\nCoho\r\n\r\n")
    assert records(read(f"{ROW}{tail}\n")) == [(1, "1", [10, 20, 40, 60], confidence, name)]


def test_rows_come_in_any_order(read):
    assert read("9,1,0,0,5,5\n2,1,0,0,5,5").frame.tolist() == [2, 9]


def test_only_a_confidence_of_exactly_zero_is_ignored(read):
    truth = read("1,1,0,0,5,5,0.9\n1,2,0,0,5,5,0\n1,3,0,0,5,5,-0.5\n", role="truth")
    assert truth.ignored.tolist() == [False, True, False]


@pytest.mark.parametrize("role", [None, "truth", "tracks"])
def test_one_id_twice_in_a_frame_is_refused_with_its_line(read, role):
    with pytest.raises(InputError, match=r"a.txt, line 5: id 7 appears twice in frame 2.*line 2"):
        read("frame\n2,7,0,0,5,5\n\n1,7,0,0,5,5\n2,7,9,9,5,5\n", role=role)


@pytest.mark.parametrize("ids", [(-1, -1), (0, 0), (1, 2)])
def test_detections_read_whatever_column_2_holds(read, ids):
    text = "".join(f"1,{id},0,0,5,5,0.5\n" for id in ids)
    assert len(read(text)) == 2
    assert read(text, role="detections").id.tolist() == [-1, -1]


def test_long_and_textual_ids_stay_apart(read):
    long = [2**60, 2**60 + 1]
    assert read("".join(f"1,{id}.0,0,0,5,5\n" for id in long)).id.tolist() == long
    for names in (["a-1", "1"], ["1_2", "12"], [str(10**30), str(10**30 + 1)]):
        boxes = read("".join(f"1,{id},0,0,5,5\n" for id in names), role="truth")
        assert [boxes.id_name(id) for id in boxes.id] == names


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,2,0,0,5,5", "frame 0, but frames count from 1"),
        ("1.5,2,0,0,5,5", "not a whole number"),
        ("1e12,2,0,0,5,5", "the limit"),
        ("2,2,nan,0,5,5", "missing or not a number"),
        ("2,2,inf,0,5,5", "infinite"),
        ("2,2,0,0,-5,5", "negative size, -5 by 5"),
        ("2,2,0,fish,5,5", "top is 'fish'"),
        ("2,2,0,0\n", "missing"),
        ("2,2,0,0", "cut short"),
        ("2,-1,0,0,5,5", "no id"),
    ],
)
def test_a_bad_row_is_named_with_its_cause(read, row, cause):
    with pytest.raises(InputError, match=f"a.txt, line 2: .*{cause}"):
        read(f"{ROW}\n{row}", role="truth")


def test_a_damaged_first_row_is_no_title(read):
    with pytest.raises(InputError, match="line 1"):
        read(f"1,1,\n{ROW}\n")


def test_a_file_that_counts_from_zero_can_say_so(read):
    assert read("0,1,0,0,5,5\n", first_frame=0).frame.tolist() == [1]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([95, 40, 2], [0.95, 0.4, 0.02]),
        ([0.3, 1.4, 0.6], [0.3, 1, 0.6]),
        ([-0.5, 0, 2], [0.3775, 0.5, 0.8808]),
        ([0, 0, 0], [1, 1, 1]),
        ([-1, 0.5, -1], [1, 0.5, 1]),
    ],
)
def test_scores_end_up_between_zero_and_one(read, given, expected):
    boxes = read("".join(f"1,-1,0,0,5,5,{score}\n" for score in given), role="detections")
    assert boxes.confidence == pytest.approx(expected, abs=1e-4)


def test_a_box_with_no_area_is_scored_but_never_tracked(tmp_path):
    path = save(tmp_path / "a.txt", f"{ROW}\n2,1,0,0,0,5\n")
    assert len(read_boxes(path, role="tracks")) == 2
    found = read_annotations(path, role="detections")
    assert (len(found.boxes), found.read, found.ignored) == (1, 2, 1)


def test_an_empty_file_is_told_from_a_wrong_one(tmp_path):
    found = read_annotations(save(tmp_path / "a.txt", ""), role="tracks")
    assert (len(found.boxes), found.blank) == (0, True)
    assert not read_annotations(save(tmp_path / "a.csv", "frame,x,y,w,h\n")).blank
    for name, content, cause in [
        ("a.xml", "", "is empty"),
        ("a.txt", "Dive notes\n", "line 1: 'Dive notes' is not a row"),
        ("a.txt", b"\0\0\0 ftypisom\0\0\2\0", "known format"),
    ]:
        with pytest.raises(InputError, match=cause):
            read_boxes(save(tmp_path / name, content))
    with pytest.raises(InputError, match="does not exist"):
        read_boxes(tmp_path / "nothing.txt")


def test_classes_without_names(tmp_path, read):
    text = f"{ROW},1,1,1\n2,1,0,0,5,5,1,3,1\n"
    assert species(read(text)) == ["class 1", "class 3"]
    assert species(read(text, labels=["a", "b", "c"])) == ["a", "c"]
    with pytest.raises(InputError, match="line 2: class 3 has no name"):
        read(text, labels=save(tmp_path / "names.txt", "a\nb\n"))


def test_the_role_picks_the_file_of_an_archive(tmp_path):
    members = {"s/gt/gt.txt": f"{ROW},1,1,1\n", "s/gt/labels.txt": "Coho", "s/det/det.txt": ""}
    archive = save_zip(tmp_path / "a.zip", members)
    assert species(read_boxes(archive, role="truth")) == ["Coho"]
    assert len(read_boxes(archive, role="detections")) == 0
    with pytest.raises(SeveralParts) as error:
        read_boxes(archive)
    assert error.value.choices == ("det/det.txt", "gt/gt.txt")
    with pytest.raises(InputError, match="but no truth"):
        read_boxes(save_zip(tmp_path / "b.zip", {"det/det.txt": ROW}), role="truth")


def test_files_that_share_a_folder_keep_their_names(tmp_path):
    save(tmp_path / "labels.txt", "Coho\nAegina")
    tables = {f"{n}.txt": school((f"fish {n}", "Aegina")) for n in range(12)}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: write_boxes(tables[name], tmp_path / name), tables))
    assert (tmp_path / "labels.txt").read_text().startswith("Coho\nAegina\n")
    for name, table in tables.items():
        assert records(read_boxes(tmp_path / name)) == records(table)


def test_writing_puts_no_names_on_another_file(tmp_path):
    other = save(tmp_path / "gt.txt", f"{ROW},1,1,1\n")
    write_boxes(school(), tmp_path / "tracks.txt")
    assert species(read_boxes(other)) == ["unlabelled"]
    assert records(read_boxes(tmp_path / "tracks.txt")) == records(school())


def test_unlabelled_boxes_take_no_names_from_their_folder(tmp_path):
    save(tmp_path / "labels.txt", "Coho\n")
    write_boxes(school(["unlabelled"]), tmp_path / "a.txt")
    assert set(species(read_boxes(tmp_path / "a.txt"))) == {"unlabelled"}


def test_mot_and_parquet_need_no_pandas(tmp_path):
    path = save(tmp_path / "a.txt", f"{ROW},1,1,1\n\n2,1,0,0,5,5,1,2,1\n")
    script = (
        "import sys, uwdash; from uwdash.formats import parquet; a = sys.argv[1];"
        "boxes = uwdash.read_boxes(a); uwdash.write_boxes(boxes, a); uwdash.read_boxes(a);"
        "parquet.write(boxes, a); parquet.read(a); sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 0
