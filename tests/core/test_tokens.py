import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core import tokens


def test_a_chinese_character_counts_as_a_token_and_ascii_as_a_quarter():
    assert tokens.estimate("字" * 40_000) == 40_000
    assert tokens.estimate("word" * 10_000 + "字") == 10_001


@pytest.mark.parametrize(("window", "point"), [(4096, 2560), (8192, 5120), (128_000, 115_712)])
def test_the_reserves_scale_with_the_window(window, point):
    assert tokens.compaction_point(window) == point


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("ab 字\n", max_size=60), st.integers(-2, 70))
def test_a_head_or_tail_fits_and_is_whole_when_it_can_be(text, most):
    head, tail = tokens.head(text, most), tokens.tail(text, most)

    assert text.startswith(head) and text.endswith(tail)
    assert max(tokens.estimate(head), tokens.estimate(tail)) <= max(most, 0)
    assert head == tail == text or tokens.estimate(text) > most
