import socket

import pytest
from typer.testing import CliRunner

from fmie.cli.app import app
from fmie.dashboard import server


def refusal(*arguments):
    result = CliRunner().invoke(app, ["serve", *arguments])
    assert result.exit_code == 2
    return result.output


def test_without_the_extra_it_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(server, "_EXTRA", ("solara", "a-package-that-is-absent"))
    assert "uv run --extra viz fmie serve" in refusal()


def test_bad_input_is_refused_before_anything_is_served():
    assert "Did you mean 'priming'" in refusal("primng")
    assert "Did you mean 'dog'" in refusal("--port", "0", "--set", "uses.script.0.memory=dgo")


def test_a_taken_port_is_refused_if_it_was_asked_for_and_else_avoided(monkeypatch):
    with socket.create_server((server.HOST, 0)) as taken:
        port = taken.getsockname()[1]
        assert "Choose another with --port" in refusal("--port", str(port))
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as listener:
            assert listener.getsockname()[1] != port


@pytest.mark.parametrize(("options", "opened"), [([], ["the address"]), (["--no-open"], [])])
def test_a_browser_is_opened_unless_that_is_declined(monkeypatch, options, opened):
    addresses = []
    monkeypatch.setattr("webbrowser.open", addresses.append)
    monkeypatch.setattr("threading.Thread.start", lambda thread: thread.run())
    monkeypatch.setattr(server, "serve", lambda settings, listener, on_ready: on_ready("the address"))
    result = CliRunner().invoke(app, ["serve", "--port", "0", *options])
    assert (result.exit_code, addresses) == (0, opened)
    assert "the address" in result.output
