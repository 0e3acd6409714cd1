import mammoth
from bs4 import BeautifulSoup

from knowledge.readers.html import to_markdown
from knowledge.readers.office import office_file
from knowledge.readers.types import Reading

_STYLES = "p[style-name='Title'] => h1.title:fresh"


def read(data: bytes) -> Reading:
    with office_file(data, "DOCX") as file:
        html = mammoth.convert_to_html(
            file,
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),  # Only its description.
        ).value
    page = BeautifulSoup(html, "lxml")
    title = page.select_one("h1.title")
    return Reading(to_markdown(page), title=title.get_text(" ", strip=True) if title else "")
