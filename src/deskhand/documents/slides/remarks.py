"""What goes with a slide but is not on it: the speaker's notes, and comments."""

from collections.abc import Iterator

from deskhand.documents.ooxml.graphics import words
from deskhand.documents.slides.deck import Sheet
from deskhand.documents.slides.shapes import MARGINAL, shapes_of, ungrouped
from deskhand.documents.slides.text import text_of


def notes(slide: Sheet) -> str:
    tree = slide.tree.related("notesSlide")
    shapes = ungrouped(shapes_of(Sheet(tree, slide.deck))) if tree else ()
    return "\n".join(filter(None, (text_of(shape) for shape in shapes if shape.role not in MARGINAL)))


def comments(slide: Sheet) -> Iterator[str]:
    """Both the older kind and the threads of Microsoft 365."""
    for link_id, link in slide.tree.links.items():
        tree = slide.tree.follow(link_id) if link.kind == "comments" else None
        for each in tree.root.iter("cm", "reply") if tree else ():
            kind = "Reply" if each.tag == "reply" else "Comment"
            author = slide.deck.authors.get(each.get("authorId", ""), "an unknown author")
            state = ", resolved" if each.get("status") in ("resolved", "closed") else ""
            yield f"{kind} by {author}{state}: {each.findtext('text') or words(each.find('txBody'))}"
