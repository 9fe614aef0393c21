"""`fmie list`"""

from fmie.cli.console import say


def list_bundled() -> None:
    """List the bundled scenarios and topologies."""
    from fmie.scenario import bundled_scenarios
    from fmie.topology.sources import bundled_topologies

    _say_list("Scenarios, for `fmie run NAME`:", bundled_scenarios())
    say()
    _say_list("Topologies, for topology.source and `fmie graph NAME`:", bundled_topologies())


def _say_list(title: str, descriptions: dict[str, str]) -> None:
    say(title)
    width = max(map(len, descriptions))
    for name, description in descriptions.items():
        say(f"  {name:{width}}  {description}")
