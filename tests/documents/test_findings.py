from deskhand.documents.findings import Finding, Flaw, Inspection, judge, unopened


def deck(*flaws, **parts):
    return Inspection("3 slides", ("fit", "fonts"), flaws, parts=parts)


def overflow(slide):
    return Flaw(f"slide {slide}", "text runs off")


def test_a_pass_says_what_it_is_what_was_checked_and_the_notes():
    found = Inspection("3 slides", ("fit", "fonts"), notes=("Slide 2 is hidden.",))

    assert judge(found) == Finding(True, "3 slides; checked: fit, fonts\nSlide 2 is hidden.")


def test_a_flaw_of_the_original_is_a_note_wherever_it_moved():
    finding = judge(deck(overflow(3)), deck(overflow(2)))

    assert finding.ok
    assert finding.note.endswith("Already in the original: slide 3: text runs off")


def test_of_two_like_flaws_the_one_at_a_new_place_fails():
    assert judge(deck(overflow(1), overflow(2)), deck(overflow(2))) == Finding(
        False, "slide 1: text runs off"
    )


def test_a_run_of_flaws_may_split_or_shrink_but_not_grow():
    def run(count):
        return Flaw(f"{count} cells", f"{count} errors", identity="error", count=count)

    assert judge(deck(run(4), run(5)), deck(run(10))).ok
    assert not judge(deck(run(11)), deck(run(10))).ok


def test_a_file_that_does_not_open_or_is_empty_fails_whatever_its_original():
    for found in (unopened("damaged"), deck(Flaw("", "empty", inheritable=False))):
        assert not judge(found, found, in_place=True, excuse=True).ok


def test_parts_lost_in_place_fail_unless_excused():
    found, original = deck(charts=1, pictures=9), deck(charts=3, pictures=1)

    failed = judge(found, original, in_place=True)
    excused = judge(found, original, in_place=True, excuse=True)

    assert (failed.ok, failed.excusable, failed.lost) == (False, True, True)
    assert failed.note.startswith("Lost from the original: charts (2 of 3).")
    assert (excused.ok, excused.excused) == (True, ("Lost from the original: charts (2 of 3).",))


def test_a_copy_may_lack_parts_but_the_user_is_told():
    finding = judge(deck(), deck(charts=1))

    assert (finding.ok, finding.lost) == (True, False)
    assert finding.excused == ("This copy lacks what the original has: charts (1 of 1).",)


def test_an_excuse_covers_only_what_is_excusable():
    found = deck(Flaw("slide 1", "{{name}} is left", excusable=True), overflow(2))

    assert not judge(found).excusable
    assert judge(found, excuse=True) == Finding(False, "slide 2: text runs off")


def test_the_note_is_bounded_and_one_kind_hides_no_other():
    alike = [overflow(slide) for slide in range(5000)]
    unlike = [Flaw("", f"{number} {'x' * 5000}") for number in range(5000)]

    note = judge(deck(*alike, Flaw("slide 9", "no font"), *unlike)).note

    assert len(note) < 8000
    assert "slide 9: no font" in note
    assert note.endswith("And 4,990 more.")
