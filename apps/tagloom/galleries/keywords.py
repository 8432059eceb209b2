"""The keywords that photo managers write into pictures and their sidecars."""

from contextlib import suppress

from defusedxml import ElementTree
from PIL import Image, IptcImagePlugin

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
DUBLIN_CORE = "http://purl.org/dc/elements/1.1/"
LIGHTROOM = "http://ns.adobe.com/lightroom/1.0/"
IPTC_KEYWORDS, IPTC_CHARACTER_SET, IPTC_UTF8 = (2, 25), (1, 90), b"\x1b%G"

# Each from its top ancestor down to the keyword itself.
Keywords = list[list[str]]


def xmp_keywords(packet: bytes) -> Keywords:
    """Raises ValueError or SyntaxError unless it is XML."""
    root = ElementTree.fromstring(packet.rstrip(b"\0 \r\n"))

    def listed(element: str) -> list[str]:
        items = root.iterfind(f".//{element}//{{{RDF}}}li")
        return [item.text.strip() for item in items if item.text and item.text.strip()]

    flat = listed(f"{{{DUBLIN_CORE}}}subject")
    nested = (each.split("|") for each in listed(f"{{{LIGHTROOM}}}hierarchicalSubject"))
    paths = [[name.strip() for name in path if name.strip()] for path in nested]
    inside = {name for path in paths for name in path}
    return [path for path in paths if path] + [[name] for name in flat if name not in inside]


def embedded_keywords(picture: Image.Image) -> Keywords:
    """XMP's, or else IPTC's. Broken metadata is no reason to refuse a picture."""
    with suppress(Exception):
        if b"ubject" in (packet := picture.info.get("xmp", b"")) and (
            found := xmp_keywords(packet)
        ):
            return found
    with suppress(Exception):
        iptc = IptcImagePlugin.getiptcinfo(picture) or {}  # type: ignore[arg-type]
        encoding = "utf-8" if iptc.get(IPTC_CHARACTER_SET) == IPTC_UTF8 else "cp1252"
        values = iptc.get(IPTC_KEYWORDS) or []
        texts = [
            each.decode(encoding) for each in (values if isinstance(values, list) else [values])
        ]
        return [[name] for text in texts if (name := text.replace("\0", "").strip())]
    return []
