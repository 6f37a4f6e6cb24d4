from enum import Enum, auto

import pytest

from kafkasim_actors.states import IllegalMove, Moves


class Door(Enum):
    OPEN = auto()
    SHUT = auto()
    LOCKED = auto()


MOVES = Moves({Door.OPEN: {Door.SHUT}, Door.SHUT: {Door.OPEN, Door.LOCKED}, Door.LOCKED: ()})


def test_a_move_in_the_table_gives_the_new_state():
    assert MOVES.check(Door.OPEN, Door.SHUT) is Door.SHUT


@pytest.mark.parametrize("new", [Door.LOCKED, Door.OPEN])
def test_any_other_move_is_refused(new):
    with pytest.raises(IllegalMove, match=f"Door cannot move from OPEN to {new.name}"):
        MOVES.check(Door.OPEN, new)
