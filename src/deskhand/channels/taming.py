"""Text for services that render Markdown themselves."""

import re

GAP = "\u200b"
_CODE = r"^(?P<fence>`{3,})[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)|\\[\\`]|(?<!`)`[^`\n]+`(?!`)"
_ACTIVE = r"!(?=\[)|<(?=[A-Za-z/!?@#])|\](?=[(:])(?!\(https?://)"
_CODE_OR_ACTIVE = re.compile(f"(?P<code>{_CODE})|{_ACTIVE}", re.MULTILINE)
_MARKUP = re.compile(r"[\\`*_~\[<|$]|&#?\w+;|^(?:\s{4}|\s*(?:[#>]|[-=]+\s*$))", re.MULTILINE)


def tamed(markdown: str) -> str:
    """With no picture that loads by itself, no tag or mention, and no link but to the web."""
    gently = _CODE_OR_ACTIVE.sub(lambda found: found["code"] or found[0] + GAP, markdown)
    # Code is spared so that it can be copied, but what looks like code may not be read as such.
    return re.sub(_ACTIVE, rf"\g<0>{GAP}", markdown) if _acts(gently) else gently


def _acts(markdown: str) -> bool:
    from markdown_it import MarkdownIt

    return any(
        token.type in ("image", "html_inline", "html_block")
        or not str(token.attrs.get("href", "http:")).startswith(("http:", "https:"))
        for block in MarkdownIt().parse(markdown)
        for token in block.children or [block]
    )


def literal(text: str) -> str:
    """Markdown that shows the text as it is. Not by backslashes, which some of the apps show."""
    if not _MARKUP.search(text):
        return text.replace("\n", "  \n")
    return "```\n" + re.sub("`(?=``)", "`" + GAP, text) + "\n```"


def headline(text: str, longest: int) -> str:
    """For a notification, or the top of a card."""
    lines = (line.strip("#*> ") for line in text.splitlines() if not line.startswith("```"))
    return shortened(next(filter(None, lines), "Deskhand"), longest)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
