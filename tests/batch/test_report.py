import pytest

from dotsrs import track_batch
from dotsrs.scenes import Person, Scene


def test_a_thumbnail_seeks_the_overlay(tmp_path, open_report):
    late = Person([(-0.15, 0.9), (-0.15, 0.9), (0.3, 0.9)], height=0.6)
    clip = Scene((241, 137), 60, actors=[late]).write(tmp_path / "<img src=x onerror=alert(1)> #1 50% ?.mp4")
    inputs = [clip, tmp_path / "<b>gone.mp4"]
    for status in ("done", "skipped"):
        outcome, _ = track_batch(inputs, tmp_path / "old/runs", start=0.4, report=tmp_path / "old/pages/report.html")
        assert outcome.status == status
    page = open_report((tmp_path / "old").rename(tmp_path / "moved") / "pages/report.html")
    assert page.locator("h2").all_inner_texts() == [str(path) for path in inputs]
    assert "no such file" in page.inner_text("#clip-2")

    def shown_time():
        page.wait_for_function(
            "() => (video => video.readyState > 1 && !video.seeking)(document.querySelector('video'))"
        )
        return page.locator("video").evaluate("video => video.currentTime")

    picture, first_time = page.locator(".track img").first, outcome.summary["tracks"][0]["first_time"]
    assert picture.evaluate("image => image.naturalWidth") > 0
    assert first_time > 1
    picture.click()
    assert shown_time() == pytest.approx(first_time - 0.4, abs=0.01)
    assert page.locator("video").evaluate("video => video.videoWidth") == 240
    page.locator(".lane").first.click()
    assert shown_time() == pytest.approx((59 / 25 - 0.4) / 2, abs=0.02)
