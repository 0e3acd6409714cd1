import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from knowledge.readers.escaping import as_prose
from knowledge.readers.spans import flatten_table
from knowledge.readers.types import Reading, UnreadableFile

_NOT_CONTENT = (
    "title, script, style, template, noscript, svg, nav, footer:not(main *, article *), "
    "[role=navigation], [role=contentinfo], #toc"
)


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        return text.replace("|", "\\|") if {"td", "th"} & parent_tags else text

    def convert_p(self, el: Tag, text: str, parent_tags: Any) -> str:
        is_plain = "_inline" not in parent_tags and not el.find(["pre", "a"])
        return super().convert_p(el, as_prose(text) if is_plain else text, parent_tags)  # type: ignore[misc]

    def convert_sup(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Ten cubed is not 103."""
        return f"^{text}" if re.fullmatch(r"[-−]?\d+", text) else text


def read(html: str) -> Reading:
    page = BeautifulSoup(html, "lxml")
    title = page.title.get_text(" ", strip=True) if page.title else ""
    language = str(page.html.get("lang", "")) if page.html else ""
    for element in page.select(_NOT_CONTENT):
        element.extract()
    content = page.select_one("main, [role=main]") or page
    if not title and content.h1:
        title = content.h1.get_text(" ", strip=True)
    return Reading(to_markdown(content), title=title, language=language)


def to_markdown(content: Tag) -> str:
    for image in content.find_all("img"):
        image.replace_with(str(image.get("alt", "")))
    for link in content.find_all("a"):
        # A relative link leads nowhere once the text has left its site.
        if not str(link.get("href", "")).startswith(("http://", "https://", "mailto:")):
            del link["href"]
    for emphasis in content.find_all(["b", "strong", "i", "em"]):
        if _splits_a_word(emphasis):
            emphasis.unwrap()
    for table in content.find_all("table"):
        flatten_table(table)
    converter = _Converter(
        heading_style="atx",
        table_infer_header=True,
    )
    try:
        markdown = converter.convert_soup(content)
    except RecursionError:
        raise UnreadableFile("The document's elements are nested too deeply to read.") from None
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()


def _splits_a_word(element: Tag) -> bool:
    """Asterisks inside a word or a part number would hide it from search."""
    before, after = (
        each.get_text() if each else "" for each in (element.previous_sibling, element.next_sibling)
    )
    own = element.get_text()
    joins = (before[-2:], own[:1]), (own[-2:], after[:1])
    return any(re.search(r"\w-?$", left) and re.match(r"[\w-]", right) for left, right in joins)
