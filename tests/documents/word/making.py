"""Word documents from XML, for what python-docx cannot write."""

import io

from tests.documents.packing import zipped

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
_SPACES = (
    'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    f'xmlns:r="{_OFFICE}/relationships" xmlns:m="{_OFFICE}/math" xmlns:v="urn:schemas-microsoft-com:vml"'
)
_ROOTS = {"header": "hdr", "footer": "ftr", "commentsExtended": "commentsEx"}
_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
A4 = '<sectPr><pgSz w:w="11906" w:h="16838"/><pgMar w:left="1440" w:right="1440"/></sectPr>'


def built(body, *, root="", **parts):
    """Each of `parts` is linked under its own name. The link `web` leads outside."""
    links = [_link(kind, kind, f"{kind}.xml") for kind in parts]
    links.append(_link("web", "hyperlink", "https://example.com/a", 'TargetMode="External"'))
    types = {"document": "document.main", **{kind: kind for kind in parts}}
    overrides = "".join(
        f'<Override PartName="/word/{name}.xml" ContentType="{_TYPE}.{kind}+xml"/>'
        for name, kind in types.items()
    )
    files = {
        "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f"{overrides}</Types>",
        "_rels/.rels": _listing([_link("main", "officeDocument", "word/document.xml")]),
        "word/_rels/document.xml.rels": _listing(links),
        "word/document.xml": f"<document {_SPACES} {root}><body>{body}</body></document>",
    }
    for kind, xml in parts.items():
        tag = _ROOTS.get(kind, kind)
        files[f"word/{kind}.xml"] = f"<{tag} {_SPACES}>{xml}</{tag}>"
    return zipped(files)


def _link(key, kind, target, more=""):
    return f'<Relationship Id="{key}" Type="{_OFFICE}/relationships/{kind}" Target="{target}" {more}/>'


def _listing(links):
    space = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(links)}</Relationships>'


def run(text, look=""):
    return f'<r><rPr>{look}</rPr><t xml:space="preserve">{text}</t></r>'


def para(*pieces):
    return f"<p>{''.join(each if each.startswith('<') else run(each) for each in pieces)}</p>"


def table(*rows, own=""):
    cells = (
        "".join(each if each.startswith("<tc>") else f"<tc>{para(each)}</tc>" for each in row) for row in rows
    )
    grid = "<gridCol/>" * len(rows[0])
    inside = "".join(f"<tr>{row}</tr>" for row in cells)
    return f"<tbl><tblPr>{own}</tblPr><tblGrid>{grid}</tblGrid>{inside}</tbl>"


def edge(kind):
    return f'<r><fldChar w:fldCharType="{kind}"/></r>'


def field(code, result=""):
    return (
        f"{edge('begin')}<r><instrText> {code} </instrText></r>{edge('separate')}{run(result)}{edge('end')}"
    )


def deleted(text):
    return f'<del w:author="Li"><r><delText>{text}</delText></r></del>'


def text_box(text):
    """Stored twice, as Word does."""
    inside = f"<txbxContent>{para(text)}</txbxContent>"
    return (
        f"<r><mc:AlternateContent><mc:Choice><drawing>{inside}</drawing></mc:Choice>"
        f"<mc:Fallback><pict><v:shape>{inside}</v:shape></pict></mc:Fallback></mc:AlternateContent></r>"
    )


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def picture():
    from PIL import Image

    Image.new("RGB", (40, 20), "red").save(file := io.BytesIO(), "PNG")
    return file
