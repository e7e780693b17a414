import pytest

from deskhand.documents.placeholders import leftovers


@pytest.mark.parametrize(
    "mark",
    [
        *("{{name}}", "{{ client.name }}", "{{甲方}}", "${x}", "{client_name}", "{% for row in rows %}"),
        *("[Insert date]", "[Your Name]", "[COMPANY NAME]", "[Date]", "[TBD]", "[XX]", "[Name of buyer]"),
        *("<Client name>", "<<Date>>", "«First_Name»", "Lorem ipsum", "Click to add title"),
        *("Click or tap here to enter text", "单击此处添加标题", "【待填写】", "（待补充）", "[请输入金额]"),
        *("[公司名称]", "【此处插入图表】", "XXX公司", "××项目", "20XX年X月X日"),
    ],
)
def test_a_mark_is_found_inside_a_sentence(mark):
    assert leftovers(f"致 {mark}, and again {mark}.") == [mark]


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("TBD", "TBD"),
        ("Owner: TBD.", "TBD"),
        ("First\r\nTODO\r\nLast", "TODO"),
        ("TODO: write the summary", "TODO"),
        ("Growth: nan%", "nan%"),
        ("North\tNaN\t3", "NaN"),
        ("负责人：XXX", "XXX"),
        ("甲方：【公司名称】", "【公司名称】"),
    ],
)
def test_a_word_is_found_where_it_stands_for_a_value(text, mark):
    assert leftovers(text) == [mark]


@pytest.mark.parametrize(
    "text",
    [
        *("As shown [1], [2-4] and [Smith 2020] [sic].", "Name: ________  Date: ____/____", "[ ] no [x] yes"),
        *("Keep a TODO list.", "The date is TBD until May.", "Allergies: None", "None of them", "Nan"),
        *("Ann <ann@example.com>", "if a < date and b > 3", "<title>Hi</title>", "List<Customer>"),
        *("row[name]", "[company name](a.html)", "see [here]", "GET /users/{name}", "{{1, 2}, {3}}"),
        *("Super Bowl XXX", "size XXL", "138XXXX5678", "3×4元", "【药品名称】阿莫西林", "国发〔2020〕3号"),
        *(
            "请填写下表。",
            "姓名（请填写全名）",
            "Click to add text to the slide.",
            "«Bonjour»",
            "$5 {approx.}",
        ),
    ],
)
def test_real_prose_has_none(text):
    assert leftovers(text) == []


@pytest.mark.parametrize("start", ["{{", "[a ", "<", "【", "X", " ", ":", "${"])
def test_a_mark_is_found_after_a_long_run_of_openings(start):
    assert leftovers(start * 30_000 + "\n[Insert date]") == ["[Insert date]"]
