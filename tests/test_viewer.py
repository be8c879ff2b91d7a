"""The HTML page and the demo, in headless Chromium."""

import shutil

import pytest

from modeling_spare.display import EventPage
from modeling_spare.display.demo import launch_demo

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect

TEXT = (
    "😀 Nia Quill was there. </script><script>window.ran = 1</script> <img src=x onerror='window.ran = 1'> She hit Tam."
)


def span(word, **more):
    return {"word": word, "start": TEXT.index(word), "end": TEXT.index(word) + len(word), **more}


EVENTS = [
    {"event_type": "<b>Stay", "score": 0.4, "trigger": span("was"), "arguments": [span("Quill was", role="Who")]},
    {
        "event_type": "Attack",
        "score": 0.9,
        "trigger": span("hit"),
        "arguments": [span("Nia Quill", role="Attacker", score=0.8), span("Tam", role="Target", score=0.7)],
    },
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A page that may raise no error, and may ask nothing of any other machine."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))

    def local_only(route):
        if route.request.url.startswith("http://127.0.0.1:"):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    page.route("**/*", local_only)
    yield page
    page.close()
    assert faults == []


def show(page, copies=1):
    page.set_content(EventPage([{"id": f"<i>{n}", "text": TEXT, "events": EVENTS} for n in range(copies)]).html)


def test_text_stays_text(page):
    show(page)
    assert page.locator(".text").text_content() == TEXT
    assert page.locator("h2").text_content() == "<i>0"
    assert page.evaluate("window.ran") is None
    assert page.locator("mark.trigger").all_text_contents() == ["was", "hit"]


def test_choosing_an_event_shows_its_roles_across_sentences_and_overlaps(page):
    show(page)
    page.locator("mark.trigger", has_text="hit").click()
    assert page.locator(".chosen-argument").all_text_contents() == ["Nia ", "Quill", "Tam"]
    assert page.locator("[data-label]").evaluate_all("all => all.map(m => m.dataset.label)") == ["Attacker", "Target"]
    expect(page.locator(".role:visible")).to_have_text(["Attacker: Nia Quill0.80", "Target: Tam0.70"])


def test_the_keyboard_reaches_and_chooses_events(page):
    show(page, 2)
    for _ in range(5):  # past the score, the search and two types
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "".join(page.locator(".chosen-argument").all_text_contents()) == "Quill was"
    page.keyboard.press("ArrowDown")
    expect(page.locator(".chosen-trigger")).to_have_text(["hit"])
    page.keyboard.press("ArrowDown")
    expect(page.locator("article").nth(1).locator(".chosen-trigger")).to_have_text(["was"])
    page.keyboard.press("Escape")
    expect(page.locator(".chosen-trigger, [aria-pressed=true]")).to_have_count(0)


def test_filters_and_counts_cover_a_thousand_documents_a_page_at_a_time(page):
    show(page, 1000)
    expect(page.locator("#totals")).to_have_text("2,000 events in 1,000 documents")
    expect(page.locator("article")).to_have_count(20)
    page.click("#next")
    expect(page.locator("h2").first).to_have_text("<i>20")
    page.fill("#lowest", "0.5")
    expect(page.locator("#types .count")).to_have_text(["0", "1000"])
    page.fill("#lowest", "0")
    page.get_by_label("<b>Stay").check()
    expect(page.locator("#totals")).to_have_text("1,000 events in 1,000 documents")
    assert set(page.locator("mark.trigger").all_text_contents()) == {"was"}


def test_the_demo_shows_a_pasted_texts_events(page, bundled):
    pytest.importorskip("gradio")
    app = launch_demo(bundled, prevent_thread_lock=True, quiet=True)
    try:
        assert app.server_name == "127.0.0.1" and not app.analytics_enabled
        page.goto(app.local_url)
        page.get_by_label("Text").fill("Police arrested <b>Tam</b> on Monday.")
        page.get_by_role("button", name="Find events").click()
        result = page.frame_locator("iframe[title=Events]")
        expect(result.locator("mark.trigger")).to_have_text(["arrested"], timeout=60_000)
        expect(result.locator(".text")).to_have_text("Police arrested <b>Tam</b> on Monday.")
    finally:
        app.close()
