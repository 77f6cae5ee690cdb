"""XML, read at the speed of the C parser once it is known to declare no entities."""

import io
from collections.abc import Container, Iterator
from contextlib import contextmanager
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from uwdash.errors import InputError
from uwdash.formats.core.files import File


def xml_tree(file: File) -> Element:
    """The whole document, for small files."""
    with _parsing(file) as data:
        return ElementTree.fromstring(data)


def xml_elements(file: File, tags: Container[str]) -> Iterator[Element]:
    """Each element with one of these tags. It is emptied afterwards, to free its memory."""
    with _parsing(file) as data:
        for _, element in ElementTree.iterparse(io.BytesIO(data)):
            if element.tag in tags:
                yield element
                element.clear()


def xml_place(file: File, tags: Container[str], index: int, child: int | None = None) -> str:
    """The file and line of the nth element with one of these tags, or of one of its children."""
    parser = expat.ParserCreate()
    depth, count, own_depth, lines = 0, -1, -2, []

    def start(tag: str, _: object) -> None:
        nonlocal depth, count, own_depth
        depth += 1
        count += tag in tags
        if count == index and tag in tags:
            own_depth = depth
        if count == index and (tag in tags or depth == own_depth + 1):
            lines.append(parser.CurrentLineNumber)

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
    with _parsing(file) as data:
        parser.Parse(data, True)
    found = lines[0 if child is None else child + 1 :]
    return f"{file.name}, line {found[0]}" if found else file.name


@contextmanager
def _parsing(file: File) -> Iterator[bytes]:
    data = file.read().lstrip(b" \t\r\n")
    # Entities can only be declared in a document type. UTF-16 would hide its name from `in`.
    if b"<!DOCTYPE" in data or b"\0" in data[:4]:
        _refuse_entities(file, data)
    try:
        yield data
    except (ElementTree.ParseError, expat.ExpatError) as error:
        cause, _, position = str(error).partition(": line ")
        line = position.partition(",")[0]
        raise InputError(
            f"{file.name}, line {line}: the XML is damaged or cut short ({cause})."
        ) from None
    except (LookupError, ValueError) as error:
        raise InputError(f"{file.name}, line 1: the XML cannot be read ({error}).") from None


def _refuse_entities(file: File, data: bytes) -> None:
    import defusedxml.ElementTree

    try:
        next(defusedxml.ElementTree.iterparse(io.BytesIO(data), ["start"]), None)
    except defusedxml.DefusedXmlException:
        raise InputError(f"{file.name} declares XML entities, which are not allowed.") from None
    except ElementTree.ParseError, LookupError, ValueError:
        raise InputError(f"{file.name}: the start of the XML is damaged.") from None
