"""`--html`, opened in headless Chromium where that is installed."""

import os
import re
import shutil
from html import unescape

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.report.awkward import KIND, LABELS, NAMES, write_awkward
from tests.support import IRIS, WEATHER, arff_text, masked, report
from wekaclust.report import page
from wekaclust.report.page import points

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1200,1000"
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    chromium = shutil.which("chromium")
    driver = shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in [*FLAGS.split(), f"--user-data-dir={tmp_path_factory.mktemp('profile')}"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a run's page. A script's error or a blocked request would be in the browser's log."""

    def open_page(*arguments, stdin=b""):
        report(*arguments, "--html", tmp_path / "page.html", stdin=stdin)
        browser.get((tmp_path / "page.html").as_uri())
        WebDriverWait(browser, 30).until(lambda _: texts(browser, ".xtitle"))
        return browser

    yield open_page
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def plotted(browser, axis):
    return browser.execute_script("return document.getElementById('plot').data.flatMap(t => t[arguments[0]])", axis)


def choose(browser, **names):
    for control, name in names.items():
        Select(browser.find_element(By.ID, control)).select_by_visible_text(name)


def hovered(browser):
    """The box that the first point shows, by name."""
    webdriver.ActionChains(browser).move_to_element(browser.find_element(By.CSS_SELECTOR, ".trace .point")).perform()
    WebDriverWait(browser, 30).until(lambda _: browser.find_element(By.ID, "row").is_displayed())
    return dict(zip(texts(browser, "#row th"), texts(browser, "#row td"), strict=True))


def written(tmp_path, *arguments):
    printed = report(*arguments, "--html", tmp_path / "page.html")
    return printed, (tmp_path / "page.html").read_text("utf-8").partition("<script")[0]


def test_the_page_has_the_report_the_indices_and_the_plots_that_fit(tmp_path):
    printed, text = written(tmp_path, "HierarchicalClusterer -t", WEATHER, "--ignore 1,4 -c play")
    assert masked(unescape(re.search("<pre>\n(.*)</pre>", text, re.DOTALL)[1])) == printed
    assert "<th>Adjusted Rand</th>" in text
    assert re.findall("<figcaption>(.*?)<", text) == [
        *("Tree", "Cluster means", "Silhouettes", "Scatter matrix"),
        *("Distribution of temperature", "Distribution of humidity"),
    ]


def test_a_long_report_loses_its_middle_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "_LONGEST_REPORT", 2000)
    printed, text = written(tmp_path, "OPTICS -t", IRIS, "--ignore 2-last")
    start, count, end = re.search(
        r"<pre>\n(.*)\n\[This page leaves out (\d+) [^\n]*\n\n(.*)</pre>", text, re.S
    ).groups()
    assert (start + end).count("\n") + int(count) == printed.count("\n")


def test_choosing_axes_colour_and_jitter(visit):
    browser = visit("DBSCAN -E 0.12 -M 5 -t", IRIS, "-c class")
    assert texts(browser, ".legendtext") == ["0", "1", "2", "M: unclustered"]
    assert texts(browser, ".trace .textpoint") == ["M"] * 36
    assert len(texts(browser, ".trace .point")) == 150 - 36
    assert browser.execute_script("return [...document.images].every(image => image.naturalWidth > 0)")
    assert texts(browser, "#sampling") == [""]
    box = hovered(browser)
    line = IRIS.read_text().lower().partition("@data")[2].split()[int(box.pop("row")) - 1]
    assert (box.pop("cluster"), ",".join(box.values()).lower()) == ("0", line)
    assert list(box) == ["sepallength", "sepalwidth", "petallength", "petalwidth", "class"]
    choose(browser, x="petallength", y="cluster", colour="class")
    assert texts(browser, ".xtitle, .ytitle") == ["petallength", "cluster"]
    assert texts(browser, ".legendtext")[:3] == ["Iris-setosa", "Iris-versicolor", "Iris-virginica"]
    assert (max(plotted(browser, "x")), set(plotted(browser, "y"))) == (6.9, {-1, 0, 1, 2})
    browser.find_element(By.ID, "jitter").send_keys(Keys.END)
    assert len(set(plotted(browser, "y"))) == 150


def test_names_stay_text(visit, tmp_path):
    browser = visit("SimpleKMeans -t", write_awkward(tmp_path))
    assert texts(browser, "title, h1") == ["SimpleKMeans on </title><h1>$r$"] * 2
    assert texts(browser, ".xtitle, .ytitle") == NAMES
    assert (len(texts(browser, ".trace .point")), texts(browser, ".ytick")[0]) == (12, "missing")
    choose(browser, x=KIND, colour=KIND)
    assert texts(browser, ".legendtext") == texts(browser, ".xtick") == LABELS
    assert texts(browser, ".legendtitletext") == [KIND]
    assert hovered(browser)[KIND] == LABELS[0]
    choose(browser, colour=NAMES[1])
    assert texts(browser, ".cbtitle") == [NAMES[1]]
    assert texts(browser, "b, i, u, .main-svg a") == []


def test_a_sample_is_declared_and_dates_are_shown_as_dates(visit, monkeypatch):
    monkeypatch.setattr(points, "MOST_ROWS", 10)
    data = arff_text(";".join(f"2024-01-{day:02}" for day in range(1, 31)), "day date yyyy-MM-dd")
    browser = visit("FarthestFirst -t -", stdin=data)
    assert texts(browser, "#sampling") == ["The plot shows a random sample of 10 of the 30 rows."]
    assert len(texts(browser, ".trace .point")) == 10
    box = hovered(browser)
    assert box["day"] == f"2024-01-{int(box['row']):02}"
    assert re.fullmatch(r"2024-01-\d\d", texts(browser, ".ytick")[0])
