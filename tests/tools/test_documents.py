"""Each document in the program that reads it: `audit`, pdfLaTeX and Chromium."""

import subprocess

import pytest
from playwright.sync_api import expect

TITLE = "<script>alert(1)</script> & $x$ \\input{a} 100%"


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


def test_audit_accepts_the_markdown(show, name):
    subprocess.run(["probcert", "audit", "--strict", show(name, "md")], check=True)


def test_the_latex_compiles_within_its_margins(show, name):
    source = show(name, "tex")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", source.name]
    subprocess.run(command, cwd=source.parent, check=True)
    log = source.with_suffix(".log").read_text(errors="replace")
    assert "Overfull \\hbox" not in log
    assert "Missing character" not in log
    if name == "awkward":
        assert TITLE in subprocess.check_output(["pdftotext", source.with_suffix(".pdf"), "-"], text=True)


def test_the_page_is_whole_and_fits_a_phone(page, show, name):
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(show(name, "html").as_uri())
    faults = page.evaluate("""() => {
        const all = (selector) => [...document.querySelectorAll(selector)];
        all("details").forEach((step) => step.open = true);
        const page = document.documentElement;
        return [
            ...all("script, link, img, merror, .formula code").map((one) => one.outerHTML),
            ...all("math").map((one) => one.textContent).filter((text) => /\\\\|&\\w+;/.test(text)),
            ...all("a").map((a) => a.getAttribute("href"))
                .filter((to) => !document.getElementById(to.slice(1))),
            ...page.scrollWidth > page.clientWidth ? ["too wide"] : [],
        ];
    }""")
    assert faults == []
    assert page.locator("math").first.bounding_box()["height"] > 0
    if name == "awkward":
        assert page.locator("h1").inner_text().startswith(TITLE)


def test_the_graph_leads_to_a_step_that_opens(page, show):
    page.set_viewport_size({"width": 1000, "height": 800})
    page.goto(show("group-centered", "html").as_uri())
    page.locator("svg a[href='#1.2'] text").click()
    step = page.locator("details:has(:target)")
    expect(step).not_to_contain_text("three_responses", use_inner_text=True)
    step.locator(".status").first.click()
    expect(step).to_contain_text("In the instance three_responses", use_inner_text=True)
    expect(step).to_contain_text("cite F2", use_inner_text=True)
