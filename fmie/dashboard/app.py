"""The module that Solara's server runs. It finds `Page` and `Layout` by those names."""

import solara

from fmie.dashboard.page import Dashboard
from fmie.dashboard.settings import Settings

opened: Settings
"""What each page starts from. The server sets it before it listens."""


@solara.component
def Page() -> None:
    """One tab."""
    Dashboard(opened)  # noqa: F821


@solara.component
def Layout(children: list[solara.Element]) -> None:
    """Takes the place of Solara's frame round a page."""
    solara.Div(children=children)
