"""Presentations as scripts make them. Lengths are in inches, on a slide of 10 by 7.5."""

import io
import zipfile

import pptx
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.enum.shapes import MSO_SHAPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches, Pt

from tests.documents.packing import zipped

TITLE, CONTENT, COMPARISON, TITLE_ONLY, BLANK = 0, 1, 4, 5, 6
ENGLISH = "Revenue grew in every region, led by long-term contracts and a better mix of products. "
CHINESE = "本季度各区域收入均实现增长，主要得益于长期合同（含续约）和产品结构的持续优化。"


def new_slide(layout=BLANK, title=None, deck=None):
    deck = deck or pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return deck, slide


def filled(shape, text, size=None):
    shape.text_frame.text = text
    for paragraph in shape.text_frame.paragraphs:
        for run in paragraph.runs if size else ():
            run.font.size = Pt(size)
    return shape


def box(owner, text, *place, size=18, wrap=True):
    shape = owner.shapes.add_textbox(*map(Inches, place))
    shape.text_frame.word_wrap = wrap
    return filled(shape, text, size)


def card(owner, text, *place, size=18, kind=MSO_SHAPE.RECTANGLE):
    shape = owner.shapes.add_shape(kind, *map(Inches, place))
    return filled(shape, text, size)


def table(slide, rows, *place, size=None):
    shape = slide.shapes.add_table(len(rows), len(rows[0]), *map(Inches, place))
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            filled(shape.table.cell(number, column), text, size)
    return shape


def chart(slide, *place, name="Sales"):
    data = CategoryChartData()
    data.categories = ["East", "西部"]
    data.add_series(name, (12.5, 7))
    return slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, *map(Inches, place), data)


def picture(slide, *place, alpha=255):
    Image.new("RGBA", (8, 8), (230, 160, 60, alpha)).save(file := io.BytesIO(), "PNG")
    return slide.shapes.add_picture(file, *map(Inches, place))


def xml(source):
    return parse_xml(f"<root {nsdecls('a', 'p', 'r')}>{source}</root>")[0]


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


def rewritten(data, change):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    change(parts)
    return zipped(parts)


def replaced(data, part, old, new):
    def change(parts):
        assert old in parts[part]
        parts[part] = parts[part].replace(old, new)

    return rewritten(data, change)


def in_arial(data):
    """Whose widths LibreOffice has on every computer."""
    return replaced(data, "ppt/theme/theme1.xml", b'"Calibri"', b'"Arial"')


def attached(data, owner, kind, part, content):
    """With one more part, to which `owner` links by the id `kind`."""

    def change(parts):
        folder, _, name = owner.rpartition("/")
        links = etree.fromstring(parts[listing := f"{folder}/_rels/{name}.rels"])
        kinds = "http://schemas.microsoft.com/office/2018/10/relationships"
        etree.SubElement(links, links[0].tag, Id=kind, Type=f"{kinds}/{kind}", Target=f"/{part}")
        parts |= {listing: etree.tostring(links), part: content}

    return rewritten(data, change)
