"""The report in Firefox. Playwright needs a build of its own, so a script added to the page drives it."""

import json
import shutil
import subprocess
import threading

import pytest

from fmie.plots import write_report

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = 'user_pref("browser.dom.window.dump.enabled", true);'
READER = """<script>
const tell = (seen) => dump(`\\nSEEN ${JSON.stringify(seen)}\\n`);
onerror = onunhandledrejection = (error) => tell({ error: `${error.reason ?? error}` });
onload = () => setTimeout(async () => {
  const enter = (id, value) => Object.assign(byId(id), { value }).dispatchEvent(new Event("input"));
  const showing = () => ["picked", "clock"].map((id) => byId(id).textContent);
  const seen = {};
  enter("search", "MEOWS");
  enter("slider", 6);
  seen.searched = showing();
  seen.need = Number(byId("network-need").textContent);

  const disc = document.querySelectorAll("#baseline .discs circle")[data.names.indexOf("barks")];
  const { x, y, width } = disc.getBoundingClientRect();
  const middle = { bubbles: true, clientX: x + width / 2, clientY: y + width / 2 };
  disc.dispatchEvent(new MouseEvent("click", middle));
  seen.clicked = showing();
  await new Promise((done) => (addEventListener("popstate", done), history.back()));
  seen.back = [...showing(), location.hash];
  seen.one_screen = ["key", "readout"].every((id) => byId(id).getBoundingClientRect().bottom < innerHeight);

  HTMLAnchorElement.prototype.click = function () { seen.picture = this.href.length; };
  await saveGraph("png", state);
  dispatchEvent(new Event("beforeprint"));
  await new Promise((done) => setTimeout(done));
  seen.on_paper = [...document.querySelectorAll(".svg-container")].map((chart) => chart.offsetWidth);
  tell(seen);
});
</script></body>"""


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
def test_a_reader_explores_priming(primed, tmp_path):
    path = write_report(primed, tmp_path / "report.html")
    path.write_text(path.read_text("utf-8").rpartition("</body>")[0] + READER, "utf-8")
    (tmp_path / "user.js").write_text(PREFERENCES)
    command = [FIREFOX, "--headless", "--offline", "--no-remote", "--profile", tmp_path, path.as_uri()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as firefox:
        (patience := threading.Timer(40, firefox.kill)).start()
        try:
            seen = next(json.loads(line[5:]) for line in firefox.stdout if line.startswith("SEEN "))
        finally:
            patience.cancel()
            firefox.terminate()
    assert seen.pop("picture", 0) > 100_000, seen
    assert seen == {
        "searched": ["meows", "time 3"],
        "need": pytest.approx(float(primed["need"].sel(memory="meows", time=3)[0]), rel=6e-4),
        "clicked": ["barks", "time 3"],
        "back": ["meows", "time 3", "#memory=meows&time=3&show=need"],
        "one_screen": True,
        "on_paper": [335] * 6,
    }
