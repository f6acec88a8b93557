"""Each kind of page in the Chromium on PATH: no errors, no requests, and nothing cut off."""

import shutil

import pandas as pd
import pytest
from model_helpers import office
from playwright.sync_api import sync_playwright
from report_helpers import SCRIPT, hostile_buildings, tuned, tuned_on
from savings_helpers import YEAR, baseline_of, build_bills, building, later, saved

import energy_tune
from energy_tune.cli.main import run

LAPTOP = {"width": 1280, "height": 720}
A4_INSIDE_MARGINS = {"width": 680, "height": 1010}
CUT_OFF = """() => [document.documentElement, ...document.querySelectorAll('.grid')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.innerText.slice(0, 60))"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need Chromium on PATH, as from: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def time_series(folder):
    return tuned_on(office(weeks=5), folder)


def explained_and_designed(folder):
    tuned_on(hostile_buildings(), folder)
    assert run(["explain", str(folder)]) == run(["design", str(folder), "runs=1"]) == 0
    return folder


def comparison(folder):
    return tuned(folder, "-m", "dataset=trnsys49", "optimizer=hoa,pso,random") / "comparison"


def savings(folder):
    changes = ("2023-03-01", "2023-12-31", 0.8), ("2023-05-02", "2023-05-09", 0), ("2023-08", "2023-09", 0.1)
    words = "price=0.25", f"currency={SCRIPT}", "carbon=0.2", "adjust=2023-02=5%", f"output_dir={folder}"
    saved(later(*changes), *words, typical_year=later()[["temperature"]])
    return folder


def write_billing_savings(output_directory):
    bills = build_bills(pd.concat([building().loc["2022"], later((*YEAR, 0.8))]))
    study = baseline_of(bills, "split.test_from=2023-01-01", "dataset.exclude=2022-06", model="degree_days")
    energy_tune.savings(study, f"output_dir={output_directory}", "uncertainty=guideline14", data=bills)
    return output_directory


def benchmark(folder):
    assert (
        run(["benchmark", "suite=classic", "runs=3", "iterations=5", "n_jobs=1", f"output_dir={folder}"]) == 0
    )
    return folder


@pytest.mark.parametrize(
    "make", [time_series, explained_and_designed, comparison, savings, write_billing_savings, benchmark]
)
def test_a_page_opens_alone_and_offline(browser, make, tmp_path):
    alone = shutil.copy(make(tmp_path / "results") / "report.html", tmp_path / "alone.html")
    page, problems, requests = browser.new_page(viewport=LAPTOP, offline=True), [], []
    for event in ("console", "pageerror", "dialog", "requestfailed"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())

    assert [url for url in requests if not url.startswith("data:")] == [alone.as_uri()]
    widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= (4 if make in (savings, write_billing_savings) else 5)
    assert all(widths)
    assert (
        page.evaluate("document.querySelector('.answer').getBoundingClientRect().bottom") < LAPTOP["height"]
    )
    assert page.evaluate(CUT_OFF) == []
    page.emulate_media(media="print")
    page.set_viewport_size(A4_INSIDE_MARGINS)
    assert page.evaluate(CUT_OFF) == []
    assert problems == []
