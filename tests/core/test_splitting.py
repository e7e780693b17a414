import re
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.channels.telegram import TELEGRAM
from deskhand.core.splitting import measured, pieces

_BITS = ["汉字", "😀", "a", " ", "。", "\n", "\n\n", "<", "&", "**", "`", "\n```\n", "- "]


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.sampled_from(_BITS), min_size=30, max_size=120).map("".join),
    st.sampled_from(["characters", "utf-16", "utf-8"]),
    st.booleans(),
)
def test_every_piece_fits_after_formatting_and_no_word_is_lost(text, unit, markdown):
    found = pieces(text, replace(TELEGRAM, longest=60, unit=unit), markdown=markdown)

    assert all(measured(each, unit) <= 60 for each in found)
    assert re.findall("[汉字😀]", "".join(found)) == re.findall("[汉字😀]", text)


def test_a_code_block_that_is_cut_is_closed_and_opened_again():
    channel = replace(TELEGRAM, longest=30, unit="utf-8", formatted=lambda text, _: text)

    assert pieces("```py\n一二三 = 1\n四五六 = 2\n```\n完", channel, markdown=True) == [
        "```py\n一二三 = 1\n```",
        "```py\n四五六 = 2\n```\n完",
    ]
