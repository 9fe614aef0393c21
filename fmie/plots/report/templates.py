"""The templates of the reports, in which users' text is always escaped."""

from pathlib import Path

import jinja2

PAGE = Path(__file__).with_name("page")


def template(name: str) -> jinja2.Template:
    """One of those in page/."""
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages.get_template(name)
