"""Makes notebooks that are exported as HTML read well. `make install` links it into the environment.

nbconvert's own sanitiser prints the tags of paragraphs, headings and tables as text. This one keeps them, and the
styles that lay text out. Scripts, frames, forms, images in HTML and event handlers are still kept out.
"""

from pathlib import Path

import bleach
from bleach.css_sanitizer import ALLOWED_CSS_PROPERTIES, CSSSanitizer

TAGS = {"div", "span", "pre", "p", "br", "hr", "del", "sub", "sup", "dl", "dt", "dd"}
TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"}
STYLES = {"border-bottom", "margin", "max-width", "padding", "word-break"}


def clean_html(html: str | bytes) -> str:
    return bleach.clean(
        html.decode() if isinstance(html, bytes) else str(html),
        tags=bleach.ALLOWED_TAGS | TAGS,
        attributes={**bleach.ALLOWED_ATTRIBUTES, "ol": ["start"], "*": ["class", "id", "role", "style"]},
        css_sanitizer=CSSSanitizer(ALLOWED_CSS_PROPERTIES | STYLES),
    )


exporter = get_config().HTMLExporter  # noqa: F821 (Jupyter provides it)
exporter.filters = {"clean_html": clean_html}
exporter.extra_template_basedirs = [str(Path(__file__).resolve().parent), "."]  # the second is the default
