import io
import sys
import zipfile

import docx
import pytest
from PIL import Image

from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.documents.document import Document

ODF = "urn:oasis:names:tc:opendocument:xmlns"


def rtf(name, text):
    return Document(name, io.BytesIO(rb"{\rtf1 " + text.encode() + b"}"))


def text_of(document):
    return " ".join(paragraph.text for paragraph in docx.Document(document.file).paragraphs).strip()


def odt(body):
    kind = "application/vnd.oasis.opendocument.text"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr(
            "META-INF/manifest.xml",
            f'<m:manifest xmlns:m="{ODF}:manifest:1.0"><m:file-entry m:full-path="/" m:media-type="{kind}"/>'
            '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>',
        )
        archive.writestr(
            "content.xml",
            f'<o:document-content xmlns:o="{ODF}:office:1.0" xmlns:t="{ODF}:text:1.0" '
            f'xmlns:d="{ODF}:drawing:1.0" xmlns:s="{ODF}:svg-compatible:1.0" '
            f'xmlns:x="http://www.w3.org/1999/xlink"><o:body><o:text>{body}</o:text></o:body>'
            "</o:document-content>",
        )
    return Document("a.odt", file)


def test_a_program_on_the_path_is_never_taken(tmp_path, monkeypatch):
    (tmp_path / "soffice").write_text("#!/bin/sh\n")
    (tmp_path / "soffice").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert not libreoffice.program().startswith(str(tmp_path))


def test_its_absence_is_named(monkeypatch):
    monkeypatch.setattr(libreoffice, "PLACES", {})

    with pytest.raises(DeskhandError, match=r"a\.rtf needs LibreOffice, which is not installed"):
        libreoffice.converted(rtf("a.rtf", "Hi"), "docx")


@pytest.mark.skipif(sys.platform == "win32", reason="stands a shell script in for it")
def test_a_crash_is_reported_with_its_last_words(tmp_path, monkeypatch):
    (tmp_path / "soffice").write_text("#!/bin/sh\necho no display; exit 3\n")
    (tmp_path / "soffice").chmod(0o755)
    monkeypatch.setattr(libreoffice, "PLACES", {sys.platform: (str(tmp_path / "soffice"),)})

    with pytest.raises(DeskhandError, match=r"failed on a\.rtf \(exit code 3: no display\)"):
        libreoffice.converted(rtf("a.rtf", "Hi"), "docx")


def test_linked_text_and_pictures_are_not_fetched(tmp_path):
    (tmp_path / "other.rtf").write_bytes(rtf("", "fetched").file.read())
    Image.new("RGB", (50, 50), "red").save(tmp_path / "other.png")
    document = odt(
        f'<t:section t:name="S"><t:section-source x:href="{(tmp_path / "other.rtf").as_uri()}"/>'
        '<t:p>stored</t:p></t:section><t:p><d:frame s:width="5cm" s:height="5cm" t:anchor-type="as-char">'
        f'<d:image x:href="{(tmp_path / "other.png").as_uri()}"/></d:frame></t:p>'
    )

    assert text_of(libreoffice.converted(document, "docx")) == "stored"
    picture = Image.open(libreoffice.converted(document, "png").file).convert("RGB")
    assert (255, 0, 0) not in {colour for _, colour in picture.getcolors(1 << 20)}


def test_announced_files_take_one_start_and_a_bad_one_fails_alone(monkeypatch):
    documents = [rtf("a.rtf", "one"), odt("<t:p>"), rtf("c.rtf", "three")]
    for document in documents:
        libreoffice.announce(document, "docx")

    assert text_of(libreoffice.converted(documents[0], "docx")) == "one"
    with pytest.raises(DeskhandError, match=r"could not open a\.odt"):
        libreoffice.converted(documents[1], "docx")
    monkeypatch.setattr(libreoffice, "program", lambda: "/not/started/again")
    assert text_of(libreoffice.converted(documents[2], "docx")) == "three"
