"""The web desk in a real browser."""

import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright
from support.server import DROP, cite

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need `chromium` on PATH")
expect.set_options(timeout=120_000)
GUEST = "Ho il trimestrale: posso portare un ospite?"
MARKUP = "<script>document.title='x'</script><img src=x> **b** [a](b)"


@pytest.fixture
def tab():
    """Opens a tab. None may raise an error, or ask anything of another address."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM).new_context()

        def open_tab(address):
            page = browser.new_page()
            page.on("pageerror", faults.append)
            page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
            page.goto(address)
            return page

        yield open_tab
    assert faults == []


def send(page, question):
    page.get_by_label("Domanda", exact=True).fill(question)
    page.keyboard.press("Enter")
    return page.locator("article").last


def ask(page, question):
    card = send(page, question).locator(".scheda:not(.attesa)")
    expect(card).to_be_visible()
    return card


def choose(page, member):
    page.get_by_label("Nome del socio").fill(member)
    page.keyboard.press("Enter")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_asking(serve, server, tab):
    seen = threading.Event()
    server.replies = [lambda body: seen.wait(100) and cite("non può", "No, serve l'annuale.")(body)]
    page = tab(serve())
    page.locator("#esempi button").first.click()
    expect(page.locator(".attesa")).to_contain_text("Il modello scrive")
    expect(page.locator(".attesa")).to_contain_text("Art. 3")
    seen.set()
    checked = page.locator(".risposta")
    expect(checked).to_contain_text("Fonte: regolamento.txt, art. 3")
    expect(checked.locator("mark").first).to_contain_text("non può portare ospiti")
    checked.get_by_text("Come ci sono arrivato").click()
    assert [
        title[:2] for title in checked.locator("h2").all_inner_texts()
    ] == "1. 2. 3. 4. 5.".split()
    assert 0 < checked.locator("meter").first.evaluate("meter => meter.value") <= 1

    server.replies = [
        cite("paga 8", "Paga 99 euro."),
        '{"frasi": ["x"], "risposta": "non trovato"}',
    ]
    ask(page, "Quanto paga un ospite?")
    missing = ask(page, "Avete la piscina?")
    expect(page.locator(".estratto")).not_to_contain_text("Paga 99", use_inner_text=True)
    expect(missing).to_contain_text("Non trovato")
    colours = "cards => cards.map(card => getComputedStyle(card).borderLeftColor)"
    assert len(set(page.locator(".scheda").evaluate_all(colours))) == 3


def test_members_and_erasing_with_the_keyboard_alone_on_a_phone(home, serve, tab):
    page = tab(serve(MODEL="nessuno"))
    page.set_viewport_size({"width": 360, "height": 640})

    def tab_to(text):
        focused = "() => document.activeElement.placeholder ?? document.activeElement.textContent"
        for _ in range(30):
            page.keyboard.press("Tab")
            if page.evaluate(focused) == text:
                return
        pytest.fail(f"Tab never reaches {text}")

    def activate(text):
        tab_to(text)
        page.keyboard.press("Enter")

    expect(page.locator("#note")).to_contain_text("MODEL=")
    tab_to("Nome del socio")
    page.keyboard.type("Anna\nPrendo il coumadin. Ho un cane.\n")
    expect(page.locator("#turni")).to_contain_text("Ho annotato «Ho un cane.»")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    activate("Ricordi")
    expect(page.locator("li")).to_have_count(2)
    activate("Dimentica")
    page.keyboard.press("Escape")
    assert home.holding("coumadin")
    page.keyboard.press("Enter")
    activate("Sì, cancella")
    expect(page.locator("li")).to_have_count(1)
    assert not home.holding("coumadin") and "coumadin" not in page.content()
    activate("Dimentica tutto")
    activate("Sì, cancella")
    expect(page.locator("#ricordi")).to_contain_text("non ricordo nessun fatto")
    assert not home.holding("cane")


def test_two_tabs_never_mix_and_the_browser_keeps_nothing(serve, server, tab):
    address = serve()
    anna, bruno = tab(address), tab(address)
    choose(anna, "Anna")
    choose(bruno, "Bruno")
    ask(anna, "Prendo il coumadin.")
    server.forget()
    ask(bruno, "E il lucchetto?")
    press(bruno, "Ricordi")
    expect(bruno.locator("#ricordi")).to_contain_text("non ricordo")
    assert "coumadin" not in bruno.content() + server.prompts[0]

    changed = threading.Event()
    server.replies = [lambda body: changed.wait(100) and "Prendi il coumadin."]
    expect(send(anna, "Che farmaco prendo?")).to_contain_text("Il modello scrive")
    choose(anna, "Carla")
    changed.set()
    anna.keyboard.press("Control+z")
    expect(anna.get_by_label("Domanda", exact=True)).to_have_value("")
    server.replies = []
    ask(anna, "Serve il lucchetto?")
    assert "coumadin" not in anna.content() and "Anna" not in anna.content()
    kept = "localStorage.length + sessionStorage.length + document.cookie.length"
    assert anna.evaluate(kept) == 0 and anna.url == f"{address}/"


def test_trouble_and_documents(home, serve, server, tab):
    server.fault = lambda path, body: DROP
    page = tab(serve())
    expect(ask(page, GUEST)).to_contain_text("ollama serve")
    server.fault = lambda path, body: None
    expect(ask(page, "x" * 2001)).to_contain_text("2.000")
    bad = home.write("knowledge/sauna.json", '{"sauna": ')
    expect(ask(page, GUEST)).to_contain_text("sauna.json è rovinato")
    press(page, "Documenti")
    expect(page.locator("#documenti .nota")).to_contain_text("sauna.json è rovinato")
    expect(page.locator("#documenti")).to_contain_text("Articoli: 5, dal numero 1 al 5")
    page.get_by_text("Schede: 6").click()
    expect(page.locator("#documenti").get_by_text("Art. 4 - Sospensione")).to_be_visible()
    bad.write_text('{"sauna": "12 euro"}')
    press(page, "Domande")
    server.replies = [cite("sauna", "La sauna costa 12 euro.")]
    expect(ask(page, "Quanto costa la sauna?")).to_contain_text("Fonte: sauna.json")


def test_text_stays_text(home, serve, server, tab):
    home.rules.write_text(f"Il lucchetto {MARKUP} serve sempre.")
    server.replies = [cite("lucchetto", f"Il lucchetto {MARKUP} serve sempre.")]
    page = tab(serve())
    choose(page, MARKUP)
    card = ask(page, f"Serve il lucchetto {MARKUP}?")
    press(page, "Documenti")
    expect(page.locator("#documenti")).to_contain_text(MARKUP)
    for shown in (page.locator("#chi"), page.locator(".domanda"), card.locator(".detto")):
        expect(shown).to_contain_text(MARKUP)
    assert page.title() == "Reception" and page.locator("body :is(script, img, a, b)").count() == 0
