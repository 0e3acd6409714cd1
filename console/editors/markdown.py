"""Markdown for the screen. Raw HTML stays text, and no image is fetched."""

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from knowledge.readers import UnreadableFile, read

_renderer = MarkdownIt("js-default").disable("image")


def render_markdown(text: str) -> SafeString:
    try:
        reading = read(text, "markdown")
        body = reading.text[reading.body_start :]
    except UnreadableFile:
        body = text
    return mark_safe(_renderer.render(body))
