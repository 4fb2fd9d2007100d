"""Reports, and their text by section."""

import re
from html import unescape

from shrinkpath.report import render

# Each would change the page, or run, if it were taken for markup.
AWKWARD = [
    "<b>bold</b>",
    '"><img src=x onerror=document.title=1>',
    "</title></svg><script>document.title=2</script>",
    "{{ 7 * 7 }} &amp; b_j^2",
    "</style><!-- 'é' 基因",
]


def sections(cv, **options):
    """The words of the header and of each section, with single spaces."""
    page = render(cv, title="A fit", **options)
    parts = re.findall(r'<(header)>(.*?)</header>|<section id="(.*?)">(.*?)</section>', page, re.S)
    return {a or c: words(b or d) for a, b, c, d in parts}


def words(html):
    return " ".join(unescape(re.sub(r"<.*?>", " ", re.sub(r"</?(i|su[bp])>", "", html))).split())


def numbers_after(label, text, count=2):
    found = re.search(re.escape(label) + r" (\S+)" * count, text)
    return [float(each.replace("\N{MINUS SIGN}", "-").replace(",", "")) for each in found.groups()]
