"""Small dumps, and ways to pack them."""

import io
import tarfile
import zipfile
from xml.sax.saxutils import escape

ROWS = b'{"title": "Oak", "text": "A tree."}\n{"title": "Elm", "text": "Another."}\n'
URL = "https://de.wikipedia.org/wiki?curid=1"


def tarred(content):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w") as archive:
        for name, data in {"./AA/wiki_00": content, "._wiki": b"junk", "logo": b"\0\1\2"}.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return out.getvalue()


def zipped(content):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("pages/wiki-001", content)
        archive.writestr("__MACOSX/pages/wiki-001", "junk")
    return out.getvalue()


def page(title, text, namespace=0, extra=""):
    body = f"<text>{escape(text)}</text>" if text else "<text/>"
    return (
        f"<page><title>{title}</title><ns>{namespace}</ns>{extra}<revision>{body}</revision></page>"
    )


DUMP = (
    "<mediawiki>"
    + page("Blank", "")
    + page("Oak", "An '''oak''' is a [[tree|plant]].<ref>Book</ref> It is tall.")
    + page("Quercus", "#REDIRECT [[Oak#Names]]", extra='<redirect title="Oak"/>')
    + page("Talk:Oak", "Chatter.", namespace=1)
    + page("Ash", "Ash may be:\n* [[Ash (tree)]], a tree\n* [[Volcanic ash]]\n{{disambiguation}}")
    + "</mediawiki>"
)
