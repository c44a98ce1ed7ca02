import random

import pytest

from fusty.text.alignment import align


def test_lines_that_stand_once_decide_where_the_repeated_ones_belong():
    assert align(["a", "", "b", "", "c", ""], ["a", "", "c", ""]) == {0: 0, 1: 1, 4: 2, 5: 3}


def test_a_line_that_has_moved_is_left_out_so_that_the_others_match():
    assert align(list("abcd"), list("bcda")) == {1: 0, 2: 1, 3: 2}


@pytest.mark.parametrize("seed", range(30))
def test_only_equal_lines_are_matched_in_order_and_all_that_a_deletion_left(seed):
    chance = random.Random(seed)
    old = [chance.choice(["", "---", str(number), str(number)]) for number in range(60)]
    new = [line for line in old if chance.random() < 0.6]
    matches = align(old, new)
    assert [old[index] for index in matches] == new
    assert list(matches.values()) == list(range(len(new)))
