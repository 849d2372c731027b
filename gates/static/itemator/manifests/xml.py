"""XML for Maven and MSBuild. Entities are refused, never expanded."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from gates.static.itemator.manifests.model import Unreadable


def read_xml(text: str) -> Element:
    """Without namespaces."""
    try:
        root: Element = fromstring(text.lstrip())
    except DefusedXmlException:
        raise Unreadable("it declares XML entities, which are never expanded") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def content(element: Element | None) -> str:
    return " ".join((element.text or "").split()) if element is not None else ""


def take(parent: Element, tag: str) -> str:
    """The child's text. The child is removed, so that what remains is what nothing has read."""
    child = parent.find(tag)
    if child is not None:
        parent.remove(child)
    return content(child)


def xml_leaves(element: Element, trail: str = "") -> Iterator[str]:
    attributes = (f"{key} {value}" for key, value in sorted(element.attrib.items()))
    trail = " ".join(filter(None, (trail, element.tag, *attributes)))[-1000:]
    if content(element) or (element.attrib and not len(element)):
        yield f"{trail} {content(element)}"
    for child in element:
        yield from xml_leaves(child, trail)
