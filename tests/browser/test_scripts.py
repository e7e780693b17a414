from deskhand.host.browser.scripts import script


def test_a_page_is_sent_only_what_the_function_needs():
    """`scan` and `enter` run in every step, which takes longer with each kilobyte."""
    assert "function isSecret(" in script("scan") and "const GUARD" in script("enter")
    assert len(script("scan") + script("enter")) < 3000
