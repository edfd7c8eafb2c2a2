"""Knowtator XML."""

from lxml import etree

from conceptmatch.documents import Mention
from conceptmatch.files import StrPath


def read_mentions(path: StrPath) -> tuple[Mention, ...]:
    root = etree.parse(str(path), etree.XMLParser(resolve_entities=False))
    ids = {m.get("id"): m.find("mentionClass").get("id") for m in root.iter("classMention")}
    mentions = {
        Mention.of(ids[a.find("mention").get("id")], ((s.get("start"), s.get("end")) for s in a.iter("span")))
        for a in root.iter("annotation")
        if a.find("span") is not None
    }
    return tuple(sorted(mentions, key=lambda m: (m.spans, m.id)))
