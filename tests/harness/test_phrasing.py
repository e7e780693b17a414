"""Final replies, model-written and model-labelled. A name with `?` need only exist; the others are made."""

import time

import pytest

from deskhand.harness.phrasing import Claim, claims_in

CLAIMS = {
    "Saved report.xlsx.": "report.xlsx",
    "Done! I saved the totals as `totals.csv`.": "totals.csv",
    "I've added up the amounts in sales.csv by region and saved them as totals.csv.": "totals.csv",
    "I created totals.csv from sales.csv.": "totals.csv",
    "I created totals.csv with the sum of the amounts in sales.csv.": "totals.csv",
    "I read sales.csv and wrote the result to out/totals.csv.": "out/totals.csv",
    "The totals have been saved to **totals.csv**.": "totals.csv",
    "The totals were saved to totals.csv.": "totals.csv?",
    "The file `totals.csv` has been created successfully.": "totals.csv",
    "totals.csv has been generated from sales.csv.": "totals.csv",
    "I fixed the typo in notes.txt.": "notes.txt",
    "The typo in notes.txt has been corrected.": "notes.txt",
    "I corrected the typos in draft.txt and saved the result as final.txt.": "final.txt",
    "I updated a.md, b.md and c.md.": "a.md|b.md|c.md",
    "Created chart.png (a bar chart) and data.json.": "chart.png|data.json",
    "I saved totals.csv and did not touch sales.csv.": "totals.csv",
    "I saved totals.csv, and sales.csv is unchanged.": "totals.csv",
    "I couldn't make the chart, but I saved the figures to totals.csv.": "totals.csv",
    "I wrote summary.md, which you could send to the team.": "summary.md",
    "I removed 3 duplicates and saved the rest to clean.csv.": "clean.csv",
    "I saved it as totals.csv. Would you like a chart.png too?": "totals.csv",
    "I've written [the report](reports/Q3%20report.docx).": "reports/Q3 report.docx",
    'I saved it as "Q3 sales report.xlsx".': "Q3 sales report.xlsx",
    "I saved it as `report (1).pdf`.": "report (1).pdf",
    "I renamed old.txt to new.txt.": "new.txt",
    "I converted sales.csv to sales.xlsx.": "sales.xlsx",
    "I merged jan.csv and feb.csv into q1.csv.": "q1.csv",
    "I added a total row to budget.csv.": "budget.csv",
    "I made a backup of notes.txt called notes.old.txt.": "notes.old.txt",
    "I created these files:\n\n- `a.csv`: totals from sales.csv\n- `b.csv` (by month)": "a.csv|b.csv",
    "## Files created\n1. summary.md - the summary\n2. chart.png": "summary.md|chart.png",
    "Files updated:\n| File | Change |\n|---|---|\n| a.md | new title |": "a.md",
    "I renamed these:\n- a.jpg → 2026-01.jpg\n- b.jpg → 2026-02.jpg": "2026-01.jpg|2026-02.jpg",
    "Created:\n- out.csv\n\nRead:\n- in.csv": "out.csv",
    "The results are in totals.csv.": "totals.csv?",
    "You can find the summary in `summary.md`.": "summary.md?",
    "Your report is ready: [report.pdf](sandbox:/mnt/data/report.pdf)": "/mnt/data/report.pdf?",
    "report.docx is ready.": "report.docx?",
    "Output: totals.csv": "totals.csv?",
    "已保存到totals.csv。": "totals.csv",
    "已根据sales.csv生成销售汇总.xlsx。": "销售汇总.xlsx",
    "我已按地区汇总 sales.csv 中的金额，并保存为 `totals.csv`。": "totals.csv",
    "已将sales.csv转换为sales.xlsx。": "sales.xlsx",
    "已将 notes.txt 中的错别字修正。": "notes.txt",
    "已修正草稿.txt中的错别字，并另存为定稿.txt。": "定稿.txt",
    "《季度报告 2026.docx》已生成。": "季度报告 2026.docx",
    "已生成以下文件：\n1. 汇总.xlsx\n2. 图表.png（来自 sales.csv）": "汇总.xlsx|图表.png",
    "已创建 a.csv、b.csv 和 c.csv。": "a.csv|b.csv|c.csv",
    "已把 old.txt 重命名为 new.txt。": "new.txt",
    "已生成 totals.csv，原文件 sales.csv 未改动。": "totals.csv",
    "图表无法生成，但数据已导出到 data.csv。": "data.csv",
    "结果见 totals.csv。": "totals.csv?",
    "I have successfully created the file totals.csv in your workspace.": "totals.csv",
    "The total amounts by region have been calculated and saved in the file 'totals.csv'.": "totals.csv",
    "The amounts in sales.csv have been added up by region and saved as totals.csv.": "totals.csv",
    "✅ **totals.csv** — created, 4 rows": "totals.csv",
    "Done — totals.csv now has one row per region.": "totals.csv?",
    "I've delivered `totals.csv`.": "totals.csv?",
    'I replaced "teh" with "the" in notes.txt.': "notes.txt",
    'Changed "recieve" to "receive" on line 3 of letter.txt.': "letter.txt",
    "I created a zip, docs.zip, containing a.txt and b.txt.": "docs.zip",
    "I saved the file **Q3 report.docx** in the Reports folder.": "report.docx",
    "Changes made:\n- Fixed the header in `a.csv`\n- Left `b.csv` alone\n- Checked `c.csv`": "a.csv",
    "**Files created:**\n- `a.csv`\n- `b.csv`\n\n**Source:** `sales.csv`": "a.csv|b.csv",
    "I created clean.py. Each time it runs, results are saved to out.csv.": "clean.py",
    "Updated README.md to mention config.yaml.": "README.md",
    "I updated index.html to use style.css.": "index.html",
    "I saved it as totals.csv instead of totals.xlsx.": "totals.csv",
    "I saved totals.csv, not totals.xlsx.": "totals.csv",
    "I split data.csv into north.csv, south.csv, and east.csv.": "north.csv|south.csv|east.csv",
    "I wrote report.md (sources: a.csv, b.csv).": "report.md",
    "Successfully wrote 4 rows to totals.csv": "totals.csv",
    "I saved the totals for each region to totals.csv.": "totals.csv",
    "I saved the totals of each region in totals.csv.": "totals.csv?",
    "I found 2 typos in a.txt and fixed them.": "a.txt",
    "任务完成！汇总结果已保存至 `totals.csv`，共 4 行。": "totals.csv",
    "我已经把结果写入了 totals.csv 文件。": "totals.csv",
    "文件 totals.csv 已成功创建。": "totals.csv",
    "已为您生成报告：report.docx": "report.docx",
    "已统计 sales.csv 中各地区的销售额，结果保存在 totals.csv 中。": "totals.csv",
    "已合并 a.csv 和 b.csv，保存为 all.csv。": "all.csv",
    "已更新 README.md，补充了 config.yaml 的说明。": "README.md",
}
NO_CLAIMS = [
    "The totals from sales.csv have been saved.",
    "I wrote a script to read sales.csv and print the totals.",
    "I made sure sales.csv has a header.",
    "I added the amounts in sales.csv; the total is 4,200.",
    "I combined the figures in a.csv and b.csv: the total is 12.",
    "I updated the totals to match ledger.csv.",
    "I tried to save report.xlsx but the disk is full.",
    "The user denied the write, so /etc/app.ini was not updated.",
    "I saved nothing; totals.csv already exists.",
    "I moved invoice.pdf to the Archive folder.",
    "I saved the totals. Things to note:\n- sales.csv has 2 blank rows",
    "The script in build.py writes its output to dist/app.js.",
    "When you run it, the output is saved to out.csv.",
    "Running the script creates out.csv, and the log is written to run.log.",
    "sales.csv 中的数据已汇总并保存。",
    "已检查 notes.txt，无需修改。",
    "已检查 notes.txt 不需要修改。",
    "合同.docx 的最后修改时间是 5 月 3 日。",
    "已生成汇总表，数据来自 sales.csv。",
    "您可以运行脚本生成 out.csv。",
    "建议修改 config.yaml 中的端口。",
    "计划如下：\n1. 读取 sales.csv\n2. 生成 totals.csv",
    "sales.csv has 120 rows.",
    "I could not create report.xlsx, because the folder is read-only.",
    "report.xlsx was not created.",
    "I haven't saved totals.csv yet.",
    "Nothing was written to totals.csv.",
    "I made no changes to notes.txt.",
    "There is no file called budget.xlsx.",
    "Should I save it as totals.csv?",
    "Do you want it saved as totals.csv or totals.xlsx?",
    "The totals will be saved to totals.csv.",
    "Once I have saved totals.csv, I can draw the chart.",
    "Plan:\n1. Read sales.csv\n2. Write totals.csv",
    "These files will be created:\n- a.csv\n- b.csv",
    "budget.xlsx was created by Maria in 2019.",
    "notes.txt was last updated on 3 May.",
    "I deleted old.csv.",
    "I checked the updated budget.csv and found no errors.",
    "I built the page with Node.js and Chart.js.",
    "I saved the link https://example.com/report.pdf for you.",
    "Run this:\n```\necho saved to out.txt\n```",
    "The log says:\n> Saved backup.zip",
    "I renamed all *.txt files.",
    "无法生成 report.xlsx，因为目录只读。",
    "report.xlsx 尚未生成。",
    "我没有修改合同.docx。",
    "需要我保存为 totals.csv 吗？",
    "接下来我会生成 totals.csv。",
    "budget.xlsx 由张伟创建于2019年。",
    "保存 report.xlsx 失败。",
    "已删除 old.csv。",
    "已读取 sales.csv，共 120 行。",
]


def claimed(reply):
    return "|".join(one.name + "?" * (claim is Claim.THERE) for one, claim in claims_in(reply))


@pytest.mark.parametrize("reply", CLAIMS)
def test_a_claim_is_found_and_its_sources_are_left_out(reply):
    assert claimed(reply) == CLAIMS[reply]


@pytest.mark.parametrize("reply", NO_CLAIMS)
def test_a_mere_mention_is_no_claim(reply):
    assert claimed(reply) == ""


@pytest.mark.parametrize(
    "piece",
    ["I saved a.csv and ", "a.csv, ", "已生成汇总.csv", "[", "[a](", "`", " ", "\n", "a", "saved ", "1."],
)
def test_the_cost_of_a_huge_reply_is_linear(piece):
    def cost(size):
        start = time.process_time()
        claimed(f"I saved {piece * (size // len(piece))} x.csv")
        return time.process_time() - start

    assert cost(80_000) < 30 * cost(8_000) + 0.2
