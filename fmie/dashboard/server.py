"""Solara's server, on the loopback address and with every way out switched off."""

import os
import socket
import warnings
from collections.abc import Callable
from importlib.metadata import PackageNotFoundError, distribution
from typing import TYPE_CHECKING

from fmie.support.errors import InputError

if TYPE_CHECKING:
    from fmie.dashboard.settings import Settings

HOST = "127.0.0.1"
USUAL_PORT = 8765
_EXTRA = ("solara", "solara-assets", "altair")
# Solara reads these when it is imported. They also overrule a .env file in the current folder.
_SOLARA = {
    "SOLARA_APP": "fmie.dashboard.app",
    "SOLARA_MODE": "production",  # other modes report to solara.dev from the page
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    "SOLARA_TELEMETRY_SERVER_USER_ID": "none",  # or one would be made up, and kept in the home folder
    "SOLARA_ASSETS_PROXY": "true",  # scripts and fonts come from the package solara-assets ...
    "SOLARA_ASSETS_CDN": "nowhere:",  # ... and one that it lacks is not fetched
    "SOLARA_ASSETS_FONTAWESOME_ENABLED": "false",
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_TITLE": "fmie",
}


def require_extra() -> None:
    """Say how to get the dashboard's packages, unless they are here."""
    try:
        for name in _EXTRA:
            distribution(name)
    except PackageNotFoundError:
        raise InputError(
            "The dashboard needs the extra `viz`. In fmie's folder, run\n"
            "  python -m uv run --extra viz fmie serve\n"
            'or install it with\n  python -m pip install ".[viz]"'
        ) from None


def listen(port: int | None) -> socket.socket:
    """Take a port. If none is named and the usual one is taken, any free one will do."""
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port."
        ) from None


def serve(settings: "Settings", listener: socket.socket, on_ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. `on_ready` is given the address, at which requests then wait for their turn."""
    os.environ.update(_SOLARA)
    warnings.filterwarnings("ignore", "Cookies with samesite=none")  # about embedding in other sites
    import solara.server.starlette
    import uvicorn

    from fmie.dashboard import app
    from fmie.dashboard.guard import guarded

    app.opened = settings
    config = uvicorn.Config(
        guarded(solara.server.starlette.app), log_level="error", timeout_graceful_shutdown=1
    )
    on_ready(f"http://{HOST}:{listener.getsockname()[1]}/")
    uvicorn.Server(config).run([listener])
