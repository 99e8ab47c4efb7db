import pytest

from rota.controller.services.pace import Pace


def turns(pace, objects, count):
    marks = ""
    for _ in range(count):
        with pace.turn(objects) as is_due:
            marks += "x" if is_due else "."
    return marks


@pytest.mark.parametrize(("objects", "listed"), [(0, "xxxxx"), (1000, "xxxxx"), (4000, "x...x")])
def test_the_larger_a_kind_the_rarer_its_listing(objects, listed):
    assert turns(Pace(), objects, 5) == listed


def test_a_gap_brings_a_listing_even_if_it_comes_during_one():
    pace = Pace()
    with pace.turn(9000):
        pace.note_gap()
    assert turns(pace, 9000, 2) == "x."


def test_a_listing_that_fails_is_tried_again():
    pace = Pace()
    with pytest.raises(TimeoutError), pace.turn(9000):
        raise TimeoutError
    assert turns(pace, 9000, 2) == "x."
