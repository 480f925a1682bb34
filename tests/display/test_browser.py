"""Reports and the built book in Chromium, with every request beyond the files refused."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from thesislib.cli import main
from thesislib.datasets import example

BOOK = Path(__file__).parents[2] / "_build" / "html"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script> &amp; $5'
CLIPPED = """[...document.querySelectorAll("article :is(div:has(table), table, div.math)")]
    .filter(each => each.scrollWidth > each.clientWidth + 1)
    .map(each => each.innerText.slice(0, 60))"""
needs_book = pytest.mark.skipif(not BOOK.exists(), reason="needs the built book: make book")


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.route("http*://**", lambda route: (faults.append(route.request.url), route.abort()))

    def visit(path):
        page.goto(path.resolve().as_uri())
        return page

    yield visit
    page.close()
    assert not faults


def test_users_text_stays_text_in_every_report(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example("likes").to_csv("likes.csv", index=False)
    example("comments").assign(text=MARKUP).to_csv("comments.csv", index=False)
    reviews = example("reviews")[:40].assign(item=MARKUP)
    pd.concat([reviews[:1].assign(text=MARKUP), reviews]).to_csv("reviews.csv", index=False)
    example("seeds").to_csv("seeds.csv", index=False)
    assert main(["train-rater", "--reviews", "reviews.csv", "--save", "r"]) == 0
    assert (
        main(["train-segmenter", "--reviews", "reviews.csv", "--seeds", "seeds.csv", "--save", "s"])
        == 0
    )
    for command in [
        "recommend --likes likes.csv --comments comments.csv --top 2",
        "rate --model r --reviews reviews.csv",
        "segment --model s --reviews reviews.csv",
        "summarize --reviews reviews.csv --by item --segmenter s --rater r",
    ]:
        assert main([*command.split(), "--report", "page.html"]) == 0
        page = visit(Path("page.html"))
        assert MARKUP in page.inner_text("body")
        assert page.locator("img, script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_comparison_report_shows_its_plots(visit, tmp_path):
    example("likes").to_csv(likes := tmp_path / "likes.csv", index=False)
    assert (
        main(
            [
                "compare",
                "--likes",
                str(likes),
                "--splits",
                "1",
                "--report",
                str(tmp_path / "a.html"),
            ]
        )
        == 0
    )
    widths = visit(tmp_path / "a.html").evaluate(
        "[...document.images].map(one => one.naturalWidth)"
    )
    assert widths == [1050, 1050]


@needs_book
def test_every_page_renders_its_maths_and_fits_a_phone(visit):
    formulas = 0
    for path in sorted([*BOOK.glob("book/**/*.html"), *BOOK.glob("notebooks/**/*.html")]):
        page = visit(path)
        page.wait_for_selector("body[data-fitted]")
        assert page.evaluate(CLIPPED) == [], path
        assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0, path
        assert page.locator("article img:not([alt]), article img[alt$='.png']").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        formulas += page.locator("mjx-container").count()
    assert formulas > 100


@needs_book
@pytest.mark.parametrize("chapter", ["03", "04", "05", "06"])
def test_the_sliders_change_what_is_shown(visit, chapter):
    page = visit(next(BOOK.glob(f"notebooks/{chapter}*.html")))
    before = page.inner_text("[data-state]:visible")
    page.locator(".thesislib input").last.press("End")
    assert page.inner_text("[data-state]:visible") != before


@needs_book
def test_passages_can_be_sorted_by_emotion(visit):
    page = visit(BOOK / "notebooks" / "real_data" / "05_ratings.html")
    page.select_option(".thesislib select", label="ingenious")
    shown = page.locator("[data-emotion]:visible").all_inner_texts()
    values = [float(text.replace("−", "-")) for text in shown]
    assert values == sorted(values, reverse=True)
    assert values[0] > 0 > values[-1]
