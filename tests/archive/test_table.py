import pytest
from hypothesis import given
from hypothesis import strategies as st

from spinsweep.archive.points import gather_warnings
from spinsweep.archive.table import with_error


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (-1.74553, 0.00123, "-1.7455(12)"),
        (-1.74553, 0.00047, "-1.7455(5)"),
        (0.5, 0.0996, "0.50(10)"),
        (1234.5, 56.0, "1234(56)"),
        (-0.00001, 0.004, "0.000(4)"),
        (1.234e-7, 5e-9, "1.23(5)e-07"),
        (-2.0, 0.0, "-2"),
        (0.25, None, "0.25"),
        (None, None, "-"),
    ],
)
def test_an_error_stands_in_brackets(value, error, text):
    assert with_error(value, error) == text


@given(st.floats(-1e12, 1e12), st.floats(1e-12, 1e12))
def test_rounding_loses_little_of_an_error(value, error):
    digits, _, rest = with_error(value, error).partition("(")
    shown = float(digits + rest.partition(")")[2])
    assert abs(shown - value) <= (0.2 * error if rest else 1e-5 * abs(value))


def test_a_warning_of_every_point_is_said_once():
    points = [(4, {"model.field": 0.5}, ["all", "one"]), (8, {"model.field": 0.5}, ["all"])]
    assert gather_warnings(points) == ["all", "L = 4, model.field = 0.5: one"]
