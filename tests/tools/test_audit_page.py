"""The audit's page in Chromium. It needs `probcert` and `chromium` on PATH."""

import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

LIBRARY = Path(__file__).resolve().parents[2] / "examples" / "library"
MARKUP = r"""---
id: ex-markup
title: <img src=x onerror=alert(1)> $\operatorname{<img src=x>}$ $\textbf{</math><img>}$
deps: ['"><img src=x>']
---
So $1+1<2$.
"""


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the report on some entries. It may fetch nothing else, and log no error."""
    report, troubles = tmp_path / "report.html", []

    def visit(*arguments, **options):
        run = subprocess.run(["probcert", "audit", *arguments, "--format=html", "-o", report], check=False)
        assert run.returncode == 1
        page = browser.new_page(**options)
        page.on("request", lambda request: request.url == report.as_uri() or troubles.append(request.url))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.goto(report.as_uri())
        return page

    yield visit
    assert troubles == []


SAMPLES = (LIBRARY / "items", "--claims", LIBRARY / "claims")


def test_coverage_and_typeset_findings(visit):
    page = visit(*SAMPLES)
    expect(page.locator("#counts")).to_contain_text("2 errors")
    expect(page.locator(".coverage", has_text="entries")).to_contain_text("1 refuted")
    slip = page.locator("article", has_text="false-relation")
    expect(slip).to_contain_text("48/125")
    top, bottom = (part.bounding_box() for part in slip.locator("mfrac").last.locator("mn").all())
    assert top["y"] + top["height"] <= bottom["y"]


def test_filters(visit):
    page = visit(*SAMPLES)
    findings, entries = page.locator("#findings"), page.locator("#entries")
    expect(findings.locator("article:visible")).to_have_count(2)
    findings.get_by_label("Code").select_option("set-aside")
    expect(findings.locator("output")).to_have_text("2 of 4")
    findings.get_by_label("Search").fill("Softmax")
    expect(findings.locator("article:visible")).to_contain_text(["the entry denies it"])
    expect(findings.locator("output")).to_have_text("1 of 4")
    entries.get_by_label("Show").select_option("resting")
    expect(entries.locator("details:visible")).to_have_count(1)
    expect(entries.locator("details:visible")).to_contain_text("cex-more-pulls-are-not-additive")


def test_the_graph_leads_to_a_dependent_entry_that_a_filter_hid(visit):
    page = visit(*SAMPLES)
    page.locator("#entries").get_by_label("Show").select_option("certified")
    graph = page.locator("article", has_text="false-relation").locator("svg")
    ids = ["def-softmax-bandit", "ex-best-of-three", "cex-more-pulls-are-not-additive"]
    expect(graph.locator("text")).to_have_text(ids)
    graph.locator("a.resting").click()
    expect(page.locator("details[open]")).to_contain_text("Rests on ex-best-of-three")
    expect(page.locator("details[open]")).to_be_in_viewport()


def test_it_reads_on_a_phone_without_scripts(visit):
    page = visit(*SAMPLES, java_script_enabled=False, viewport={"width": 360, "height": 700})
    expect(page.locator("article:visible")).to_have_count(4)
    page.locator("summary", has_text="lem-leave-one-out").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_markup_in_an_entry_stays_text(visit, tmp_path):
    (tmp_path / "ex-markup.md").write_text(MARKUP)
    page = visit(tmp_path / "ex-markup.md")
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("details")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("article math")).to_have_text("1+1<2")
