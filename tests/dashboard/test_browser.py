"""`fmie serve` in headless Chromium. Neither a page nor the server may ask anything of another address."""

import http.client
import os
import re
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
import tomli_w
from playwright.sync_api import expect

import fmie

expect.set_options(timeout=60_000)

# The command, which reports and stops any look-up or connection that it would make.
WATCHED_COMMAND = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        print("Outgoing:", event, arguments, file=sys.stderr, flush=True)
        raise OSError("not allowed")

sys.addaudithook(watch)
from fmie.cli import main
main()
"""


@pytest.fixture(scope="module")
def server(lexicon, tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    scenario = lexicon | {"name": "<i>words</i>", "uses": {"script": [{"memory": "male", "time": 0}]}}
    (folder / "study.toml").write_text(tomli_w.dumps(scenario))
    # Solara keeps quiet under pytest, and after its first run in a home folder. Neither may help it here.
    environment = {key: value for key, value in os.environ.items() if key != "PYTEST_CURRENT_TEST"}
    environment |= {"SOLARA_HOME": str(folder / "home"), "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "true"}
    command = [sys.executable, "-c", WATCHED_COMMAND, "serve", "study.toml", "--no-open", "--port", "0"]
    errors = folder / "errors.txt"
    with (
        errors.open("w") as log,
        subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            found = next(filter(None, (re.search(r"http://\S+", line) for line in process.stdout)), None)
            assert found, errors.read_text()
            process.address = found[0]
            yield process
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
        finally:
            process.kill()
    assert [line for line in errors.read_text().splitlines() if not line.startswith("Compiling")] == [
        "Interrupted."
    ]


@pytest.fixture
def open_page(browser, server):
    requests, problems, contexts = [], [], []

    def open_(**device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("websocket", lambda socket: requests.append(socket.url))
        # What the page's policy blocks is reported on the console.
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.goto(server.address)
        expect(page.locator(".fmie-clock b")).to_have_text("time 0")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert {urlsplit(url.removeprefix("blob:")).netloc for url in requests} == {
        urlsplit(server.address).netloc
    }
    assert problems == []


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def disc(page, name, side=0):
    return page.locator(".fmie-graphs svg").nth(side).get_by_label(name, exact=True).locator(".fmie-disc")


def choose(page, label, value):
    page.locator(".v-select", has_text=label).click()
    page.get_by_role("option", name=value, exact=True).click()


def test_a_session_on_a_laptop_replays_from_its_download(open_page, tmp_path):
    page = open_page(viewport={"width": 1366, "height": 768})
    clock, notice = page.locator(".fmie-clock b"), page.locator(".fmie-notice")
    press(page, "Step")
    expect(clock).to_have_text("time 0.05")

    before = disc(page, "polish").get_attribute("fill")
    disc(page, "polish").click()
    expect(notice).to_have_text("Used 'polish' at time 0.05.")
    assert (
        before != disc(page, "polish").get_attribute("fill") == disc(page, "polish", 1).get_attribute("fill")
    )

    # Nothing flickers: while it plays, no part of a graph is taken out or put in, and nothing moves.
    place = page.locator(".fmie-curves figcaption").bounding_box()
    page.evaluate("""() => {
        window.swaps = 0;
        window.graphs = document.querySelector(".fmie-graphs");
        new MutationObserver(() => window.swaps++).observe(graphs, { childList: true, subtree: true });
    }""")
    press(page, "▶")
    expect(clock).to_have_text(re.compile(r"time (0\.[4-9]|[1-9])"))
    press(page, "❚❚")
    expect(page.get_by_role("button", name="Step")).to_be_enabled()
    assert page.evaluate("[window.swaps, window.graphs.isConnected]") == [0, True]
    assert page.locator(".fmie-curves figcaption").bounding_box() == place

    press(page, "cut")
    page.locator(".fmie-link").first.dispatch_event("click")
    expect(notice).to_contain_text("Cut the link")
    page.locator(".v-slider__thumb-container").first.press("ArrowRight")
    expect(page.locator(".fmie-settings")).to_contain_text("Rate: 50")
    page.locator(".v-slider__thumb-container").last.press("ArrowLeft")
    expect(notice).to_contain_text("meetings.coupling = 0.95")
    for label, value in (("Rule", "pull"), ("Prior", "uniform")):
        choose(page, label, value)
        expect(notice).to_contain_text(repr(value))
    page.get_by_label("Name of a memory").fill("word300")
    page.keyboard.press("Enter")
    expect(disc(page, "word300")).to_be_visible()
    choose(page, "Speed", "× 5")
    paused = clock.inner_text()
    press(page, "Step")
    expect(clock).not_to_have_text(paused)

    with page.expect_download() as download:
        press(page, "Download scenario")
    download.value.save_as(tmp_path / "session.toml")
    scenario = fmie.load_scenario(tmp_path / "session.toml")
    assert (scenario.meetings.rule, scenario.memory.prior, scenario.meetings.coupling) == (
        "pull",
        "uniform",
        0.95,
    )
    assert [(len(each.cut), each.rate) for each in scenario.interventions] == [(1, None), (0, 50)]
    need = fmie.run(scenario)["need"].sel(time=float(clock.inner_text().split()[1]))
    rows = [row.split("\t") for row in page.locator(".fmie-legend tbody tr").all_inner_texts()]
    assert len(rows) > 3
    for name, *values, _ in rows:
        np.testing.assert_allclose(np.array(values, float), need.sel(memory=name), rtol=5e-3)

    press(page, "Reset")
    expect(clock).to_have_text("time 0")
    expect(page.locator(".fmie-settings")).to_contain_text("Rate: 50")
    choose(page, "Preset", "words")
    expect(page.locator(".fmie-settings")).to_contain_text("Meetings per memory: 3")


def test_a_phone_takes_taps_and_swipes_and_names_stay_text(open_page):
    page = open_page(viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True)
    notice = page.locator(".fmie-notice")
    for name in ("<img src=x>", "{{ 1 + 1 }}", "</script>", "IPY_MODEL_1"):
        page.get_by_label("Name of a memory").fill(name[:-1])
        page.get_by_role("option", name=name, exact=True).tap()
        page.get_by_role("button", name="Use", exact=True).tap()
        expect(notice).to_have_text(f"Used {name!r} at time 0.")
        assert name in page.locator(".fmie-legend tbody th").all_inner_texts()
        assert name in page.locator(".fmie-memory text").all_text_contents()
    assert page.title() == "<i>words</i> · fmie"
    expect(page.locator(".fmie img, .fmie-name i")).to_have_count(0)

    page.get_by_role("button", name="cut", exact=True).tap()
    for name in ("IPY_MODEL_1", "$x$"):
        disc(page, name).tap()
    expect(notice).to_have_text("Cut the link between 'IPY_MODEL_1' and '$x$'.")
    assert page.locator(".fmie-crosses").get_attribute("d")
    assert page.locator(".fmie").evaluate("page => page.scrollWidth") == 375

    graph = page.locator(".fmie-graphs svg").first
    top, touch = graph.bounding_box()["y"], page.context.new_cdp_session(page)
    for kind, rise in (("touchStart", 0), *(("touchMove", 25 * n) for n in range(1, 7))):
        touch.send(
            "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 190, "y": top + 200 - rise}]}
        )
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(
        f"document.querySelector('.fmie-graphs svg').getBoundingClientRect().y < {top - 80}"
    )
    expect(page.get_by_role("button", name="Step")).to_be_in_viewport()


def test_the_server_is_for_this_computer_alone(server):
    address = urlsplit(server.address)
    sockets = psutil.Process(server.pid).net_connections()
    assert [tuple(each.laddr) for each in sockets if each.status == "LISTEN"] == [("127.0.0.1", address.port)]

    def status(path, **headers):
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        connection.request(
            "GET", path, headers={key.replace("_", "-"): value for key, value in headers.items()}
        )
        with connection.getresponse() as response:
            connection.close()
            return response.status

    kernel = "/jupyter/api/kernels/1/channels?session_id=1"
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec_WebSocket_Version": "13"}
    upgrade["Sec_WebSocket_Key"] = "A" * 22 + "=="
    assert status("/") == 200
    assert status("/", Host=f"other.invalid:{address.port}") == 403
    assert status(kernel, Origin="http://other.invalid", **upgrade) == 403
    # Solara would fetch a file that its package lacks. The fixture checks that no attempt was made.
    assert status("/_solara/cdn/requirejs@2.3.6/missing.js") == 404
