"""Small Word and PDF files."""

import zipfile
from io import BytesIO


def docx(body, **parts):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f'<w:{name} xmlns:w="w">{content}</w:{name}>')
    return buffer.getvalue()


def drawn(x, y, text, size=10):
    """A line of Courier, 6 points a letter, `y` points from the top. What is between ^ and ^ is raised."""
    styles = (f"/F {size} Tf 0 Ts", f"/F {0.65 * size} Tf {0.35 * size} Ts")
    shown = (f"{styles[number % 2]} ({part}) Tj" for number, part in enumerate(text.split("^")))
    return f"BT {x} {792 - y} Td {' '.join(shown)} ET\n"


def lines(texts, x=50, y=120, leading=14, size=10):
    return [drawn(x, y + leading * number, text, size) for number, text in enumerate(texts)]


def pdf(*pages, stream_keys=""):
    """A PDF in which each page is a list of drawing commands."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for stream in map("".join, pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}{stream_keys}>>\nstream\n{stream}\nendstream",
        ]
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode("latin-1")
