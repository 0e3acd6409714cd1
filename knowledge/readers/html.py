import re

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from knowledge.readers.types import Reading, UnreadableFile

_NOT_CONTENT = (
    "title, script, style, template, noscript, svg, nav, footer:not(main *, article *), "
    "[role=navigation], [role=contentinfo], #toc"
)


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
    converter = MarkdownConverter(
        heading_style="atx",
        table_infer_header=True,
        escape_underscores=False,
        escape_asterisks=False,
    )
    try:
        markdown = converter.convert_soup(content)
    except RecursionError:
        raise UnreadableFile("The document's elements are nested too deeply to read.") from None
    return re.sub(r"\n{3,}", "\n\n", markdown).strip()
