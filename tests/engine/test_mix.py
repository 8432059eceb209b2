import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tagloom.engine.mix import Candidate, highest, mix

columns = st.lists(st.integers(0, 20), unique=True)


def ranking(source, numbers):
    return [Candidate(number, 0, source) for number in numbers]


def test_rankings_take_turns_and_the_rest_fill_in():
    rankings = [ranking("a", [1, 2]), ranking("b", [1, 3, 4, 5])]
    mixed = mix(rankings, ranking("f", [5, 6, 7]), 6, turn=0)
    assert [f"{each.source}{each.column}" for each in mixed] == ["a1", "b3", "a2", "b4", "b5", "f6"]
    assert mix(rankings, [], 1, turn=1) == ranking("b", [1])


@settings(derandomize=True, deadline=None)
@given(columns, columns, columns, st.integers(0, 25), st.integers(0, 3))
def test_the_list_is_as_full_as_it_can_be_and_has_no_tag_twice(first, second, filler, count, turn):
    mixed = mix([ranking("a", first), ranking("b", second)], ranking("f", filler), count, turn=turn)
    assert (
        len({each.column for each in mixed})
        == len(mixed)
        == min(count, len({*first, *second, *filler}))
    )


def test_equal_scores_keep_the_order_of_the_vocabulary():
    scores = np.zeros(400, np.float32)
    scores[300] = 1
    assert highest(scores, np.arange(400) != 1, 4)[0] == [300, 0, 2, 3]
