import pytest
from hypothesis import given
from hypothesis import strategies as st

from littletown.events import InvalidMove, parse_move
from littletown.events import moves as m
from littletown.events.cells import CELLS
from littletown.events.goods import RESOURCES, Goods

cells, numbers, maybe = st.sampled_from(CELLS), st.integers(1, 9), st.integers(0, 9)
goods = st.builds(Goods, maybe, maybe, maybe, maybe)
cubes = st.none() | st.sampled_from(RESOURCES)
tiles = st.sampled_from(["well", "wheat-field", "card", "buy-2-wood", "a-1"])
any_move = st.one_of(
    st.builds(m.Gather, cells, maybe),
    st.builds(m.Use, cells, goods, goods, goods),
    st.builds(m.Build, tiles, cells, maybe, maybe, maybe, goods, goods),
    st.builds(m.UseCard, numbers, maybe, st.none() | cells, goods, goods, goods),
    st.builds(m.Hire, numbers, cubes, goods),
    st.builds(m.Upgrade, numbers, cubes, goods),
    st.builds(m.Cycle, st.sampled_from(m.KINDS), st.integers(1, 4)),
    st.builds(m.Feed, goods, goods),
    st.just(m.Feed()),
    st.just(m.End()),
)


@given(any_move)
def test_notation_round_trips_in_any_case_and_spacing(move):
    assert parse_move(str(move)) == move
    assert parse_move(f" {str(move).swapcase().replace(' ', chr(160) + chr(9))} ") == move


@pytest.mark.parametrize(
    ("typed", "canonical"),
    [
        ("Build Wheat Field c2 BUY wood", "build wheat-field C2 buy wood"),
        ("build wheat_field C 2", "build wheat-field C2"),
        ("build gold–mine c2", "build gold-mine C2"),
        ("use b3 take fish stone pay wood wood", "use B3 pay 2 wood take stone fish"),
        ("feed wheat and 2fish buy 1 wheat", "feed 2 fish wheat buy wheat"),
        ("ｇａｔｈｅｒ　Ｃ２", "gather C2"),
        ("\u200bend", "end"),
        ("cycle Gather II", "cycle gather 2"),
        ("build castle D3 buy 2 stones", "build castle D3 buy 2 stone"),
    ],
)
def test_input_is_forgiving(typed, canonical):
    assert str(parse_move(typed)) == canonical


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("", "a move starts with"),
        ("gahter C2", "did you mean gather?"),
        ("gather J2", "did you mean I2?"),
        ("gather C7", "did you mean C6?"),
        ("gather 2C", "did you mean C2?"),
        ("gather", "needs a cell"),
        ("gather C2 form 1", "did you mean from?"),
        ("gather C2 buy wood", "`gather` has no `buy`"),
        ("gather C2 from 0", "from 1 to 99"),
        ("build bakery", "and then its cell"),
        ("build \x1bwell C2", "control character"),
        ("use C2 pay wod", "did you mean wood?"),
        ("use C2 pay 2", "needs resources"),
        ("use C2 pay 2 2 wood", "'2' is not wood"),
        ("use C2 buy wood buy fish", "twice"),
        ("feed buy fish", "before `buy`"),
        ("cycle gather 5", "from 1 to 4"),
        ("end now", "stands alone"),
        ("end\x1b[2J", r"\x1b"),
        ("gather " + "C" * 400, "at most 400"),
    ],
)
def test_a_mistake_is_named(typed, words):
    with pytest.raises(InvalidMove) as caught:
        parse_move(typed)
    assert words in str(caught.value)
