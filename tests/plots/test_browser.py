"""The report, driven in headless Chromium. Every page must stay free of console messages and requests."""

import shutil
import subprocess
from itertools import combinations, pairwise
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image
from playwright.sync_api import expect

import fmie
from fmie.experiment.summary import most_affected
from fmie.plots import write_report
from fmie.prediction import calibration_table
from fmie.results.provenance import scenario_of
from fmie.support.wording import estimate, number

expect.set_options(timeout=30_000)

LAPTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 390, "height": 750}, "has_touch": True, "is_mobile": True}


@pytest.fixture
def open_report(browser, tmp_path):
    path, pages, problems = tmp_path / "report.html", [], []

    def open_(result, device=LAPTOP):
        pages.append(page := browser.new_page(**device))
        page.set_default_timeout(90_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        local = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
        page.goto(write_report(result, path).as_uri())
        return page

    yield open_
    for page in pages:
        page.close()
    assert problems == []


def run(name, **changes):
    return fmie.run(fmie.load_scenario(name, {"replicates": 20} | changes))


def saved(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value.path()


def texts_in(svg):
    return ["".join(text.itertext()) for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def facts(page):
    return dict(fact.split(": ") for fact in page.locator("#facts li").all_text_contents())


def shown(page, cell):
    return pytest.approx(float(page.inner_text(f"#{cell}").replace(",", "")), rel=6e-4)


def boxes(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(one => one.getBoundingClientRect().toJSON())")


def point_at(page, side, index):
    disc = boxes(page, f"#{side} .discs circle")[index]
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
    fills = page.eval_on_selector_all(
        "#baseline .discs circle", "all => all.map(d => d.getAttribute('fill'))"
    )
    assert fills == [f"#{bytes(colormaps['RdBu_r'](0.5, bytes=True)[:3]).hex()}"] * 22

    page.evaluate(
        "['cat', 'dog', 'barks'].forEach((memory) => choose({ memory }))"
    )  # quicker than plotly draws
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
    page.click("#affected th >> text=Peak need ÷ baseline")
    most = primed["peak_ratio"].idxmax().item()
    page.click("#affected tbody tr:first-child")
    expect(page.locator("#picked")).to_have_text(most)
    assert "exact mean" in page.inner_text("#charts")

    for width in (1280, 420):
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
        labels = boxes(page, "#network .labels text")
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
    assert page.locator("#network .labels text").all_text_contents() == odd_names
    assert set(page.locator("#affected td:first-child").all_inner_texts()) == set(odd_names)
    assert page.text_content("#scenario") == oddly_named.attrs["scenario"]
    page.mouse.move(*point_at(page, "network", 4))
    expect(page.locator("#picked")).to_have_text(odd_names[4])
    page.fill("#search", "<")
    assert set(page.locator("#suggestions button").all_inner_texts()) == {"</script>", "<b>&amp;</b>"}
    page.click("#suggestions button:has-text('amp')")
    page.reload()
    expect(page.locator("#picked")).to_have_text(odd_names[4])
    assert {"</script><i>$a$: Need", *odd_names} <= set(texts_in(saved(page, "#save >> text=SVG")))
    assert f"</script><i>$a$: {odd_names[4]}" in texts_in(saved(page, "#curves .modebar-btn"))


@pytest.mark.parametrize("replicates", [2, 20])
def test_every_memory_is_found_with_its_peak_or_mean(open_report, replicates, tmp_path):
    graph = nx.relabel_nodes(nx.circulant_graph(1200, [1, 7]), {0: "dog", 1: "female", 60: "male"})
    result = run("priming", replicates=replicates, **{"topology.source": graph, "meetings.rate": 400})
    page = open_report(result)
    assert (tmp_path / "report.html").stat().st_size < 15e6
    assert "of 1,200 memories are drawn" in page.inner_text("main")
    table, with_curves = most_affected(result, None).set_index("memory"), page.evaluate("data.names")
    without = table.index.difference(with_curves)
    for name in ["male", "female", *without[:: len(without) // 8]]:
        page.fill("#search", name.upper())
        expect(page.locator("#picked")).to_have_text(name)
        row, stated = table.loc[name], facts(page)
        kind = "Peak" if replicates == 20 else "Mean"
        assert stated[f"{kind} need ÷ baseline"] == estimate(row["ratio"], row["ratio_sem"])
        assert kind == "Peak" or not any("Peak" in title for title in stated)
        assert page.is_visible("#readout") == page.is_hidden("#no-curves") == (name in with_curves)

    page.fill("#slider", "100")
    page.fill("#search", name := with_curves[-1])
    need = result["need"].sel(time=20, condition="network")
    assert float(100 * need.sel(memory=name) / need.sum()) == shown(page, "network-share")
    page.fill("#search", "mal")
    page.press("#search", "Enter")
    expect(page.locator("#suggestions")).to_contain_text("No memory is called “mal”")
    assert page.locator("#suggestions button").all_inner_texts() == ["male", "female"]
    assert page.inner_text("#picked") == name


def test_a_memory_is_found_where_no_curves_were_recorded(open_report):
    result = run("priming", record=[])
    page = open_report(result)
    page.fill("#search", "meows")
    arrival = (float(result[name].sel(memory="meows")) for name in ("arrival_time", "arrival_sem"))
    assert facts(page)["Mean arrival (time units)"] == estimate(*arrival)


def test_a_saved_picture_has_its_title_time_and_key(open_report, primed):
    page = open_report(primed)
    page.fill("#slider", "6")
    texts = texts_in(saved(page, "#save >> text=SVG"))
    key = page.locator("#key text").all_text_contents()
    assert len(key) > 3 and {"priming: Need", "Network, time 3", "Baseline, time 3", *key} <= set(texts)
    with Image.open(saved(page, "#save >> text=PNG")) as picture:
        assert picture.width > 2000 and len(picture.getcolors(10**6)) > 200
    assert "priming: Agreement" in texts_in(saved(page, "#charts .modebar-btn >> nth=0"))


def test_on_a_phone_swipes_scroll_values_are_fresh_and_names_stay(open_report, primed):
    page = open_report(primed, PHONE)
    session = page.context.new_cdp_session(page)

    def swipe(selector, across, down):
        page.locator(selector).first.evaluate("one => one.scrollIntoView({block: 'center'})")
        before = page.evaluate("scrollY")
        for step, kind in enumerate(["touchStart", *["touchMove"] * 6]):
            point = {"x": 250 + across * step, "y": 400 + down * step}
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        page.wait_for_timeout(200)  # a finger that rests before it lifts leaves no momentum
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return before

    page.touchscreen.tap(*point_at(page, "network", list(primed["memory"].values).index("meows")))
    for frame in (4, 40):
        page.fill("#slider", str(frame))
        need = float(primed["need"].sel(memory="meows")[0, frame])
        expect(page.locator("#brief")).to_contain_text(f"meows · Need: network {need:.4g},")
    expect(page.locator("#brief")).to_be_in_viewport()
    assert page.locator(".hovertext").count() == 0

    for selector in ("#baseline", "#curves", "#charts .chart", "#affected"):
        page.wait_for_function("before => scrollY > before + 50", arg=swipe(selector, 0, -20))
    swipe("#affected", -30, 0)
    page.wait_for_function("() => document.querySelector('.scroll').scrollLeft > 100")
    assert all(box["left"] >= 0 for box in boxes(page, "#affected td:first-child"))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_no_colour_key_overprints(open_report):
    page = open_report(run("propagation"))
    for label in page.locator("#switch label").all():
        label.click()
        ticks = boxes(page, "#key text")[1:]
        assert len(ticks) >= 3 and all(a["right"] + 3 < b["left"] for a, b in pairwise(ticks))


def test_the_address_and_the_page_agree(open_report, primed):
    page = open_report(primed)

    def showing():
        return page.inner_text("#picked"), page.inner_text("#clock"), page.text_content("#key text")

    def go(steps):
        page.evaluate("n => new Promise(done => { onpopstate = () => done(); history.go(n); })", steps)
        return showing(), page.evaluate("location.hash")

    first = showing()
    page.fill("#search", "has fur")
    second = showing(), page.evaluate("location.hash")
    for frame in (20, 21, 22):
        page.fill("#slider", str(frame))
    page.wait_for_function("() => location.hash === '#memory=has+fur&time=11&show=need'")
    page.click("#switch >> text=Latency")
    assert go(-2) == second
    assert go(-1) == (first, "")
    assert go(3)[0] == ("has fur", "time 11", "Latency (ms)")
    page.reload()
    assert showing() == ("has fur", "time 11", "Latency (ms)")
    page.evaluate("location.hash = 'memory=yak&time=1e9&show=constructor'")
    expect(page.locator("#picked")).to_have_text(first[0])
    assert showing() == first


def test_nothing_is_cut_or_lost_on_paper(open_report, primed):
    page = open_report(primed)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 within its margins
    for box in boxes(page, "#graphs svg, .main-svg, #affected, #readout, #scenario"):
        assert box["width"] > 300 and box["left"] >= 0 and box["right"] <= 703
    assert page.is_visible("#scenario")
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(s => s.scrollHeight <= s.clientHeight)"
    )
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    page.wait_for_function("() => byId('curves').layout.width === byId('curves').clientWidth")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
def test_the_pdf_holds_the_whole_report(open_report, primed):
    page = open_report(primed)
    text = subprocess.check_output(["pdftotext", "-", "-"], input=page.pdf(format="A4")).decode()
    wanted = page.locator("#affected td, .xtitle, .legendtext, .labels text").all_text_contents()
    assert {*" ".join(wanted).split(), "[meetings]"} <= set(text.split())


def test_play_shows_every_frame_and_lingers_on_the_rise(open_report):
    result = run("priming", replicates=100)
    page = open_report(result)
    waits = page.evaluate(
        """() => {
          const waits = {}, queue = [];
          window.setTimeout = (step, wait, frame) => frame && queue.push([step, wait, frame]);
          byId("play").click();
          for (const [step, wait, frame] of queue) {
            waits[byId("slider").value] = wait / 1000;
            step(frame);
          }
          return Object.values(waits);
        }"""
    )
    peak = int(result["need"].sel(memory="cat")[0].argmax("time"))
    assert len(waits) == 100 and sum(waits[:peak]) > 2.5 and sum(waits) < 15
    expect(page.locator("#play")).to_have_text("Play")


def test_a_cut_shows_on_the_graph_and_every_time_axis(open_report):
    page = open_report(run("lesion"))

    def strokes(selector):
        return page.get_attribute(selector, "d").count("M")

    assert [strokes(f"#{part}") for part in ("network .ever-cut", "network .crosses")] == [7, 0]
    (mark,), (slider,) = boxes(page, "#marks button"), boxes(page, "#slider")
    assert (mark["left"] - slider["left"]) / slider["width"] == pytest.approx(25 / 60, abs=0.01)
    page.click("#marks >> text=cut")
    expect(page.locator("#clock")).to_have_text("time 25")
    assert [strokes(f"#{side} .crosses") for side in ("network", "baseline")] == [7, 0]
    lines = page.eval_on_selector_all(".chart", "all => all.map(one => one.layout.shapes.at(-1).x0)")
    assert lines == [25] * 4


def test_on_a_laptop_the_slider_graphs_and_values_share_a_screen(open_report, primed):
    page = open_report(primed)
    (slider,), before = boxes(page, "#slider"), page.inner_text("#network-need")
    page.mouse.move(slider["x"] + 50, y := slider["y"] + slider["height"] / 2)
    page.mouse.down()
    page.mouse.move(slider["x"] + slider["width"] / 2, y, steps=3)
    expect(page.locator("#network .title")).to_have_text("Network, time 15")
    assert page.inner_text("#network-need") != before
    page.mouse.up()
    assert all(
        box["top"] >= 0 and box["bottom"] <= 650 for box in boxes(page, "#slider, #graphs svg, #readout")
    )


def test_a_row_leads_to_the_time_and_figures_that_it_states(open_report, primed):
    page = open_report(primed)
    headings = page.locator("#affected th").all_inner_texts()
    for place, top in list(enumerate(most_affected(primed, 20).itertuples()))[::6]:
        row = page.locator("#affected tbody tr").nth(place)
        row.click()
        expect(page.locator("#clock")).to_have_text(f"time {number(top.time)}")
        expect(page.locator("#readout")).to_be_in_viewport()
        assert (
            facts(page).items()
            < dict(zip(headings, row.locator("td").all_inner_texts(), strict=True)).items()
        )
        assert page.evaluate("byId('curves').layout.shapes[0].x0") == top.time
        nearest = float(primed["time"].sel(time=top.time, method="nearest"))
        assert page.inner_text("#readout-time") == f"At time {nearest:g}, the nearest frame"


def test_consensus_has_its_spread_and_voter_its_theory(open_report):
    def chart(page, title):
        return page.locator(f"#charts figure:has-text('{title}') .chart").evaluate(
            "one => one.data.map(({name, y}) => [name, [...y]])"
        )

    assert sum(chart(open_report(run("consensus")), "Consensus")[0][1]) == 20
    voter = run("voter")
    curves = dict(chart(open_report(voter), "Theory beside the run"))
    assert curves["dog"] == pytest.approx(voter["age"].sel(memory="dog").values[0])
    assert curves["exact mean"] == pytest.approx(
        fmie.theory.predictions(voter)["age"].sel(memory="dog").values
    )


def test_a_result_of_format_1_opens(open_report):
    page = open_report(fmie.open_result(Path(__file__).parents[1] / "outputs/format-1/result"))
    page.fill("#search", "CAFE\u0301")
    expect(page.locator("#picked")).to_have_text("café")
    assert "Mean need ÷ baseline" in facts(page)


def test_scores_and_their_calibration_plot_appear(open_report):
    result = fmie.run({"uses": {"environment": "walk"}, "record": ["scores"], "frames": 3})
    page = open_report(result)
    assert page.inner_text("#scores td:nth-child(2)").startswith(f"{float(result['log_loss'][0]):.3f}")
    assert page.evaluate("byId('calibration').naturalWidth") > 0
    bins = calibration_table(result).query("condition == 'network'")
    predicted, used = (
        number(100 * np.average(bins[key], weights=bins["count"])) for key in ("predicted", "observed")
    )
    note = page.inner_text("#calibration-note")
    assert f"{predicted}% by the network" in note and f"{used}% were used" in note


def test_a_run_without_need_shows_the_time_since_last_use(open_report, lesioned):
    page = open_report(fmie.run(scenario_of(lesioned).changed({"record": ["age"]})))
    page.fill("#slider", "5")
    page.fill("#search", "dog")
    assert shown(page, "baseline-age") == 5
    assert page.get_attribute("#network .crosses", "d").count("M") == 2
    assert page.get_attribute("#network .added", "d").count("M") == 1
