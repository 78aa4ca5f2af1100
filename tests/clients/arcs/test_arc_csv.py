"""Reading and writing arcs as CSV."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import expect_refusal
from kumite import KumiteError
from kumite_clients.arcs.arc_csv import format_arc, read_arc

VALID_CSV = "seconds,hp_lead,distance\n0,0,\n10.5,-52.5,100\n30,40,300\n"


def get_value_at(curve, seconds):
    return curve[round(seconds * 60) - 1]


def write_csv(directory, text, encoding="utf-8"):
    (path := directory / "arc.csv").write_bytes(text.encode(encoding))
    return path


def test_points_are_interpolated_linearly(tmp_path):
    arc = read_arc(write_csv(tmp_path, VALID_CSV))
    leads = [get_value_at(arc.hp_lead, seconds) for seconds in (2, 30, 60)]
    assert leads == pytest.approx([-10, 40, 40])


def test_optional_column_is_nan_outside_its_points(tmp_path):
    distances = read_arc(write_csv(tmp_path, VALID_CSV)).optional_curves["distance"]
    assert get_value_at(distances, 20.25) == pytest.approx(200)
    assert np.isnan([get_value_at(distances, 5), get_value_at(distances, 40)]).all()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (VALID_CSV.replace("\n", "\r\n"), "utf-8-sig"),
        (VALID_CSV.replace(",", "\t"), "utf-16"),
        (VALID_CSV.replace(",", ";").replace(".", ","), "cp1252"),
        ("My arc, in seconds; é\n\n" + VALID_CSV.replace("\n0,0,", "\n,,\n0,0") + ",,\n", "utf-8"),
        (
            'Distance,Notes,HP Lead,Seconds\n,"a, b",0,0\n100,,"\u221252,5",10.5\n300,,40,30',
            "utf-8",
        ),
    ],
)
def test_dialects_and_encodings_give_the_same_arc(tmp_path, text, encoding):
    expected = read_arc(write_csv(tmp_path, VALID_CSV))
    actual = read_arc(write_csv(tmp_path, text, encoding))
    assert np.array_equal(actual.hp_lead, expected.hp_lead)
    assert np.array_equal(actual.curves["distance"], expected.curves["distance"], equal_nan=True)


@pytest.mark.parametrize(
    ("text", "location"),
    [
        ("time,lead\n0,0", "arc.csv"),
        ("seconds,hp_lead\n", "line 1, hp_lead"),
        ("seconds,hp_lead\n0,0\n\n5,lots", "line 4, hp_lead"),
        ("seconds,hp_lead\n0,0\n5,", "line 3, hp_lead"),
        ("seconds,hp_lead\n0,nan", "line 2, hp_lead"),
        ("seconds,hp_lead\n9,0\n5,0", "line 3, seconds"),
        ("seconds,hp_lead\n# A comment\n#DIV/0!,5", "line 3, seconds"),
        ("seconds,hp_lead\n61,0", "line 2, seconds"),
        ("seconds,hp_lead\n1,5,20", "line 2, column 3"),
        ("seconds,hp_lead,distnce\n0,0,1", "line 1, distnce"),
        ("seconds,hp_lead,energy\n0,0,1", "energy_lead"),
        ("seconds,hp_lead,HP lead\n0,0,1", "line 1, hp_lead"),
    ],
)
def test_invalid_file_error_names_line_and_column(tmp_path, text, location):
    with expect_refusal("invalid_file", location):
        read_arc(write_csv(tmp_path, text))


@pytest.mark.parametrize(
    "text",
    [
        "seconds;hp_lead\n1;1,200",
        "seconds;hp_lead\n1;1.200\n2,5;3",
        "seconds;hp_lead\n1;-1.200",
        'seconds,hp_lead\n1,1.200\n2,"3,5"',
    ],
)
def test_ambiguous_thousands_separator_is_refused(tmp_path, text):
    with expect_refusal("ambiguous_input", "line 2, hp_lead"):
        read_arc(write_csv(tmp_path, text))


@pytest.mark.parametrize("text", ["seconds,hp_lead\n1,1.200", "seconds;hp_lead\n1.5;1.200"])
def test_three_decimals_are_accepted_with_decimal_points(tmp_path, text):
    assert read_arc(write_csv(tmp_path, text)).hp_lead[-1] == 1.2


@given(st.text('0123456789,;.-e"\n\r\0 x', max_size=40))
def test_arbitrary_text_is_parsed_or_refused(tmp_path_factory, body):
    path = write_csv(tmp_path_factory.getbasetemp(), f"seconds,hp_lead\n{body}")
    try:
        assert np.isfinite(read_arc(path).hp_lead).all()
    except KumiteError as error:
        assert str(error).startswith(str(path))


def test_format_arc_round_trips(tmp_path):
    text = VALID_CSV + "30,90,\n"
    assert format_arc(read_arc(write_csv(tmp_path, text))) == text


def test_100_000_points_are_accepted(tmp_path):
    rows = "".join(f"{60 * index / 100_000:.4f},{index / 1000:.3f}\n" for index in range(100_001))
    arc = read_arc(write_csv(tmp_path, "seconds,hp_lead\n" + rows))
    assert arc.hp_lead[[1799, 3599]].round(2).tolist() == [50, 100]
