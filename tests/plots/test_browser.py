"""The report, driven in headless Chromium. Every page must stay free of console messages and requests."""

from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

import fmie
from fmie.plots import write_report
from fmie.results.provenance import scenario_of

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)


@pytest.fixture
def open_report(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1280, "height": 1100}, reduced_motion="reduce")
    page.set_default_timeout(90_000)
    path = tmp_path / "report.html"
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_(result):
        page.goto(write_report(result, path).as_uri())
        return page

    yield open_
    page.close()
    assert problems == []


def shown(page, cell):
    return pytest.approx(float(page.inner_text(f"#{cell}").replace(",", "")), rel=6e-4)


def boxes(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(one => one.getBoundingClientRect().toJSON())")


def point_at(page, side, index):
    disc = boxes(page, f"#{side} .trace:has(.point:nth-child(3)) .point")[index]
    return disc["x"] + disc["width"] / 2, disc["y"] + disc["height"] / 2


def test_a_reader_explores_priming(open_report, primed):
    page = open_report(primed)
    names = list(primed["memory"].values)

    page.fill("#slider", "6")
    page.fill("#search", "Has Fur")
    expect(page.locator("#picked")).to_have_text("has fur")
    expect(page.locator("#clock")).to_have_text("time 3")
    cell = primed.sel(time=3, memory="has fur")
    network, baseline = cell["need"].values
    assert (network, baseline) == (shown(page, "network-need"), shown(page, "baseline-need"))
    assert network / baseline == shown(page, "network-ratio")
    assert 1000 * fmie.retrieval.latency(network) == shown(page, "network-latency")
    assert fmie.retrieval.recall_probability(baseline) == shown(page, "baseline-recall")
    assert cell["age"].values[0] == shown(page, "network-age")
    curve = page.evaluate("byId('curves').data.find(trace => trace.name === 'network').y")
    assert curve == pytest.approx(primed["need"].sel(memory="has fur").values[0])

    page.mouse.move(*point_at(page, "baseline", names.index("meows")))
    expect(page.locator("#picked")).to_have_text("meows")
    page.mouse.move(0, 0)
    expect(page.locator("#picked")).to_have_text("has fur")
    page.mouse.move(*point_at(page, "network", names.index("barks")))
    expect(page.locator("#picked")).to_have_text("barks")
    page.mouse.down()
    page.mouse.up()
    page.mouse.move(0, 0)
    page.click("#switch >> text=Need ÷ baseline")
    expect(page.locator("#picked")).to_have_text("barks")
    assert page.evaluate("byId('baseline').data.find(t => t.hovertext).marker.color") == pytest.approx(
        [0.5] * 22
    )

    page.click("#play")
    expect(page.locator("#clock")).not_to_have_text("time 3")
    page.fill("#slider", "0")
    expect(page.locator("#play")).to_have_text("Play")
    pressed_twice = "() => [0, 1].map(() => (byId('play').click(), byId('play').textContent))"
    assert page.evaluate(pressed_twice) == ["Pause", "Play"]
    page.fill("#slider", "59")
    page.click("#play")
    expect(page.locator("#clock")).to_have_text("time 30")
    expect(page.locator("#play")).to_have_text("Play")

    page.click("#affected th >> text=Memory")
    assert page.locator("#affected td:first-child").all_inner_texts() == sorted(names)
    page.click("#affected th >> text=Need ÷ baseline")
    most = primed["peak_ratio"].idxmax().item()
    page.click("#affected tbody tr:first-child")
    expect(page.locator("#picked")).to_have_text(most)
    assert "exact mean" in page.inner_text("#charts")

    for width in (1280, 420):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        labels = boxes(page, "#network .textpoint text")
        assert len(labels) == 22
        for a, b in combinations(labels, 2):
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or abs(a["y"] - b["y"]) >= 0.9 * a["height"]
            )


def test_names_show_as_typed(open_report, oddly_named, odd_names):
    page = open_report(oddly_named)
    assert page.inner_text("h1") == "</script><i>$a$"
    assert page.locator("#network .textpoint text").all_text_contents() == odd_names
    assert set(page.locator("#affected td:first-child").all_inner_texts()) == set(odd_names)
    assert page.text_content("#scenario") == oddly_named.attrs["scenario"]
    page.mouse.move(*point_at(page, "network", 4))
    expect(page.locator("#network .hovertext")).to_contain_text(odd_names[4])
    expect(page.locator("#picked")).to_have_text(odd_names[4])


def test_a_large_graph_states_its_selection_and_stays_small(open_report, large, tmp_path):
    page = open_report(large)
    assert (tmp_path / "report.html").stat().st_size < 15e6
    assert "of 1,200 memories are drawn" in page.inner_text("main")
    name = page.get_attribute("#names option:last-child", "value")
    page.fill("#slider", "100")
    page.fill("#search", name)
    need = large["need"].sel(time=10, condition="network")
    assert float(100 * need.sel(memory=name) / need.sum()) == shown(page, "network-share")
    page.fill("#search", "zebra")
    page.press("#search", "Enter")
    expect(page.locator("#not-found")).to_contain_text("no memory “zebra”")


def test_scores_and_their_calibration_plot_appear(open_report):
    result = fmie.run({"uses": {"environment": "walk"}, "record": ["scores"], "frames": 3})
    page = open_report(result)
    assert page.inner_text("#scores td:nth-child(2)").startswith(f"{float(result['log_loss'][0]):.3f}")
    assert page.evaluate("byId('calibration').naturalWidth") > 0


def test_a_run_without_need_shows_the_time_since_last_use(open_report, lesioned):
    page = open_report(fmie.run(scenario_of(lesioned).changed({"record": ["age"]})))
    page.fill("#slider", "5")
    page.fill("#search", "dog")
    assert shown(page, "baseline-age") == 5
    crosses = "byId('%s').data.find(trace => trace.marker?.symbol === 'x-thin').x.length"
    assert (page.evaluate(crosses % "network"), page.evaluate(crosses % "baseline")) == (2, 0)
