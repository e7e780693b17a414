import random
import re

from deskhand.host.shell.output import HEAD_BYTES, TAIL_BYTES, Output


def shown(data: bytes) -> str:
    output = Output()
    output.add(data)
    return output.take(final=True)


def test_the_middle_of_long_output_is_counted_and_no_character_is_cut():
    data = "字".encode() * ((HEAD_BYTES + TAIL_BYTES) // 2)

    head, left_out, tail = re.fullmatch(r"(字+)\n\[([\d,]+) bytes .*\]\n(字+)", shown(data)).groups()

    assert 3 * len(head + tail) + int(left_out.replace(",", "")) == len(data)


def test_a_character_split_between_takes_arrives_whole():
    output = Output()
    output.add("a字".encode()[:3])
    assert output.take(final=False) == "a"

    output.add("字".encode()[2:])
    assert output.take(final=False) == "字"


def test_binary_is_described_and_the_text_around_it_kept():
    photo = b"\xff\xd8" + random.Random(0).randbytes(5000) + b"\xff\xd9\n"

    assert (
        shown(b"before\n" + photo + b"after\n")
        == "before\n[5,005 bytes of binary output, not shown]\nafter\n"
    )
    assert shown(bytes(100)) == "[100 bytes of binary output, not shown]\n"


def test_names_separated_by_nul_stay_readable():
    assert shown(b"./a.txt\0./b.txt\0") == "./a.txt␀./b.txt␀"


def test_text_in_another_encoding_is_shown_with_a_note():
    text = shown("total,合计\n".encode("gbk"))

    assert text.startswith("[Some of this output is not UTF-8.]\ntotal,")
