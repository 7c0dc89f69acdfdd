"""The page, in a real Chromium."""

import csv
import signal

from playwright.sync_api import expect

from altext.text.identity import text_id
from tests.harness import eventually, write_csv
from tests.reviews import labelled_reviews
from tests.web.serving import prepare, query

PHONE = {"viewport": {"width": 360, "height": 680}, "is_mobile": True, "has_touch": True}
PAGES = ("Label", "Search", "Review", "Classes", "Dashboard", "API")


def card(page):
    return page.locator(".card .text")


def answer(page, key):
    """Press a key on the card in view, and wait for it to go. Returns its text."""
    text = card(page).inner_text()
    page.keyboard.press(key)
    expect(card(page).filter(has_text=text)).to_have_count(0)
    return text


def go_to(page, name):
    page.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)


def words(project):
    return [
        (each["annotator"], each.get("label") or ("skip" if "skip" in each else "undo"))
        for each in project.read("labels")
    ]


def test_two_people_label_by_keyboard_and_one_leaves(project, serve, visit):
    rows = labelled_reviews(12)
    prepare(project, [text for text, _ in rows])
    server = serve("web", *project.flags)
    ann, bob = visit(server.link, "Ann"), visit(server.link, "Bob")
    first = answer(ann, "2")
    expect(ann.get_by_role("status")).to_have_text("Saved as bad")
    assert words(project) == [("Ann", "bad")]
    ann.keyboard.press("u")
    expect(card(ann)).to_have_text(first)
    seen = [answer(ann, "1"), answer(ann, "s")]
    for _ in range(2):
        seen += [answer(bob, "2"), answer(ann, "1")]
    expect(bob.get_by_role("status")).to_have_text("Saved as bad")

    abandoned = card(bob).inner_text()
    bob.goto("about:blank")
    seen += [answer(ann, "1") for _ in range(6)]
    assert abandoned in seen[6:]
    assert sorted(seen) == sorted(text for text, _ in rows)
    expect(ann.get_by_text("The queue is empty")).to_be_visible()
    assert [said for name, said in words(project) if name == "Ann"] == ["bad", "undo", "good", "skip"] + [
        "good"
    ] * 8
    assert words(project).count(("Bob", "bad")) == 2


def test_an_unsaved_label_is_shown_retried_and_outlives_its_tab(sqlite_project, serve, visit):
    prepare(sqlite_project, ["one", "two", "three", "four", "five"])
    server = serve("web", *sqlite_project.flags)
    page = visit(server.link, "Ann")
    expect(card(page)).to_have_text("one")
    page.context.set_offline(True)
    answer(page, "1")
    expect(page.get_by_role("alert")).to_contain_text("1 label is not saved")
    expect(page.get_by_role("status")).to_have_text("Not saved")
    page.get_by_role("button", name="Retry").click()
    assert words(sqlite_project) == []
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_have_text("Saved as good")

    server.running.stop(signal.SIGTERM)
    answer(page, "2")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.close()
    serve("web", *sqlite_project.flags, port=server.port)
    page = page.context.new_page()
    page.goto(server.link)
    expect(page.get_by_role("status")).to_have_text("Saved as bad")
    assert words(sqlite_project) == [("Ann", "good"), ("Ann", "bad")]
    expect(card(page)).to_have_text("three")


def test_the_guess_stays_hidden_until_asked_for_and_on_audits(sqlite_project, serve, visit):
    prepare(sqlite_project, ["chosen"])
    sqlite_project.write("queries", query("drawn", reason="audit"))
    page = visit(serve("web", *sqlite_project.flags).link, "Ann")
    expect(card(page)).to_have_text("chosen")
    expect(page.locator(".guess")).to_be_hidden()
    page.keyboard.press("g")
    expect(page.locator(".guess")).to_have_text("The model guesses good 70%")
    answer(page, "1")
    expect(page.locator(".guess")).to_contain_text("No guess: this review is an audit")


def test_one_of_many_classes_is_found_by_typing(sqlite_project, serve, visit):
    classes = [f"topic_{letter}" for letter in "abcdefghijklmnopqrst"] + [
        "card_stuck",
        "unstuck",
        "suggestion",
    ]
    prepare(sqlite_project, ["one", "two", "three", "four"], classes)
    page = visit(serve("web", *sqlite_project.flags).link, "Ann")
    expect(card(page)).to_have_text("one")
    page.keyboard.type("stuck")
    expect(page.locator(".choice")).to_have_text(["card_stuck", "unstuck"])
    page.keyboard.press("ArrowDown")
    answer(page, "Enter")
    # Its letters are the keys for skip, undo and guess where there is no box.
    page.keyboard.type("sug")
    for key in ("Enter", "3", "ArrowRight"):
        answer(page, key)
    expect(page.get_by_text("The queue is empty")).to_be_visible()
    assert [said for _, said in words(sqlite_project)] == ["unstuck", "suggestion", "topic_c", "skip"]


def test_a_team_adds_a_class_seeds_it_by_search_and_corrects_it(sqlite_project, serve, visit):
    prepare(sqlite_project, ["Lovely stay", "Noisy room", "Warm welcome", "Cold shower"])
    sqlite_project.write("reviews", *({"text": f"Refund order {n}"} for n in range(3)))
    server = serve("web", *sqlite_project.flags)
    ann, bob = visit(server.link, "Ann"), visit(server.link, "Bob")
    go_to(ann, "Classes")
    ann.get_by_label("A new class").fill("Bad")
    ann.keyboard.press("Enter")
    expect(ann.get_by_role("alert")).to_have_text("There is a class “bad” already.")
    ann.get_by_label("A new class").fill("money")
    ann.keyboard.press("Enter")
    ann.get_by_role("button", name="Edit").click()
    ann.keyboard.insert_text("Anything about paying is money.")
    ann.get_by_role("button", name="Save").click()
    expect(bob.locator(".choice .class")).to_have_text(["good", "bad", "money"])
    expect(bob.get_by_text("Anything about paying is money.")).to_be_visible()

    go_to(ann, "Search")
    ann.keyboard.type("refunds")
    expect(ann.locator(".item mark")).to_have_text(["Refund"] * 3)
    ann.get_by_label("Select all").check()
    ann.locator(".tools").get_by_role("button", name="money").click()
    expect(ann.locator(".item .notes")).to_have_text(["Saved"] * 3)
    go_to(ann, "Review")
    expect(ann.locator(".item")).to_have_count(3)
    ann.keyboard.type("j2")
    expect(ann.locator(".item [aria-pressed=true]")).to_have_text(["bad", "money", "money"])

    go_to(ann, "Classes")
    ann.get_by_role("button", name="Rename bad").click()
    ann.keyboard.type("poor\n")
    ann.get_by_role("button", name="Merge money").click()
    ann.get_by_role("combobox").select_option("poor")
    ann.get_by_role("dialog").get_by_role("button", name="Merge").click()
    expect(bob.locator(".choice .class")).to_have_text(["good", "poor"])
    assert [item["label"] for item in server.read("labels")["items"]] == ["poor"] * 3


def test_markup_is_shown_as_text_and_every_page_fits_a_phone(sqlite_project, serve, visit):
    markup = '<img src=x onerror="document.title=1"><b>bold</b>'
    long = "w" * 150
    prepare(
        sqlite_project,
        [f"{markup}<br /><br />second line {long * 9}", "Another"],
        [markup, long, "__proto__"],
    )
    server = serve("web", *sqlite_project.flags, env={"ALTEXT_TOKEN": "a-long-enough-token"})
    page = visit(server.link, **PHONE, color_scheme="dark")
    page.get_by_label("Token").fill("not-the-token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.goto(f"{server.link}#token=a-long-enough-token")
    page.get_by_label("Your name").fill(markup)
    page.keyboard.press("Enter")
    assert "token" not in page.url
    assert card(page).inner_text().startswith(f"{markup}\n\nsecond line")
    for button in page.locator(".controls button").all():
        expect(button).to_be_in_viewport(ratio=1)
    page.locator(".choice").first.tap()
    expect(page.get_by_role("status")).to_have_text(f"Saved as {markup}")

    for name in PAGES:
        go_to(page, name)
        expect(page.locator("main")).to_contain_text("/api/labels" if name == "API" else markup)
        assert page.locator("main img, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
    ground = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(ground)
    page.get_by_label("Switch between light and dark").tap()
    assert (dark, page.evaluate(ground)) == ("rgb(16, 18, 24)", "rgb(245, 246, 249)")
    assert sqlite_project.read("labels")[0]["id"] == text_id(sqlite_project.read("reviews")[0]["text"])


def test_a_file_is_labelled_tried_and_downloaded(serve, visit, tmp_path):
    truth = dict(labelled_reviews(200))
    write_csv(tmp_path / "reviews.csv", [[text] for text in truth], header=["text"])
    page = visit(serve("label", "reviews.csv", "--close-read", 0).link, "Ann")
    page.get_by_role("link", name="Add classes").click()
    for name in ("good", "bad"):
        page.get_by_label("A new class").fill(name)
        page.keyboard.press("Enter")
        expect(page.get_by_label("A new class")).to_have_value("")
    go_to(page, "Label")
    for _ in range(24):
        answer(page, "1" if truth[card(page).inner_text()] == "good" else "2")

    go_to(page, "Dashboard")
    expect(page.get_by_role("region", name="Labels", exact=True)).to_contain_text("24 of 200 reviews")
    expect(page.get_by_role("region", name="Annotators")).to_contain_text("Ann24")
    expect(page.get_by_role("link", name="wonderful")).to_be_visible()
    page.get_by_label("A text to classify").fill("What a dreadful, boring evening")
    page.keyboard.press("Enter")
    expect(page.locator(".odds .class")).to_have_text(["bad", "good"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download predictions").click()
    assert download.value.suggested_filename == "reviews-predictions.csv"
    with download.value.path().open() as file:
        assert sum(truth[row["text"]] == row["label"] for row in csv.DictReader(file)) > 180


def test_the_demo_serves_its_dashboard(serve, visit):
    server = serve("demo", "--rate", 50, "--close-read", 0)
    page = visit(server.link)
    expect(page.get_by_role("region", name="Labels", exact=True)).to_contain_text("allowed")
    expect(page.get_by_role("region", name="Annotators")).to_contain_text("oracle")
    assert eventually(lambda: server.read("search", q="movie")["items"])
    server.running.stop(signal.SIGINT, 130)
