import docx
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from deskhand.host.names import open_elsewhere
from tests.driver import configure
from tests.host.checkpoints.trees import job
from tests.scripted import call


@pytest.mark.parametrize(
    ("name", "lock", "is_open"),
    [
        ("sales.xlsx", "~$sales.xlsx", True),
        ("sales.ods", ".~lock.sales.ods#", True),
        ("合同.docx", "~$合同.docx", True),
        ("minutes.docx", "~$inutes.docx", True),
        ("contract 2026.docx", "~$ntract 2026.docx", True),
        ("Q1 budget.xlsx", "~$ budget.xlsx", False),
    ],
)
def test_a_lock_shows_which_file_is_open(tmp_path, name, lock, is_open):
    (tmp_path / name).touch()
    (tmp_path / lock).touch()

    assert open_elsewhere(str(tmp_path / name)) == is_open


def test_a_listing_hides_locks_and_marks_what_is_open(cli, workspace):
    for name in ("a.xlsx", "~$a.xlsx", "b.xlsx", ".~lock.gone.odt#"):
        (workspace / name).touch()

    assert cli.start("read", ".").communicate()[0].splitlines() == [
        "a.xlsx  (0 bytes)  [open in another program]",
        "b.xlsx  (0 bytes)",
        "[Items 1-2 of 2 in the folder. That is all.]",
    ]


async def test_the_model_sees_a_page_of_a_draft_by_its_number(desk, model, workspace):
    configure('[models."openai-compatible:scripted"]\nvision = true')
    document = docx.Document()
    document.add_page_break()
    document.add_paragraph("季度销售")
    document.save(workspace / "a.docx")

    await job(
        desk,
        model,
        call("run_command", command="cp a.docx $TMPDIR"),
        call("read_file", path="$TMPDIR/a.docx", part=2, picture=True),
    )

    assert "Page 2 of 2 of $TMPDIR/a.docx, drawn by LibreOffice" in model.results()[1]
    assert "data:image/png;base64," in str(model.requests[-1])


def test_the_command_line_saves_a_picture_of_each_page(cli, workspace):
    canvas = Canvas(str(workspace / "a.pdf"))
    for size in ((100, 100), (200, 100), (100, 200)):
        canvas.setPageSize(size)
        canvas.showPage()
    canvas.save()

    said = cli.start("read", "a.pdf", "--part", "2-3", "--picture", "out.png").communicate()[0]

    assert "Saved out-2.png." in said
    sizes = [Image.open(workspace / f"out-{n}.png").size for n in (1, 2)]
    assert [round(width / height, 1) for width, height in sizes] == [2.0, 0.5]
