import pytest

from dotsrs.reports import write_page
from dotsrs.reports.page import clock


def test_a_title_stays_text_in_light_and_dark(tmp_path, open_report):
    title = "<script>alert(1)</script> & 猫"
    write_page(tmp_path / "page.html", "base.html", title=title)
    page = open_report(tmp_path / "page.html")
    assert page.inner_text("h1") == title
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


@pytest.mark.parametrize(("seconds", "text"), [(0, "0:00.0"), (59.96, "1:00.0"), (7265.24, "2:01:05.2")])
def test_clock(seconds, text):
    assert clock(seconds) == text
