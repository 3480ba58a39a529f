"""Reads Markdown, with Obsidian's additions, as plain text under its headings.

The parser finds the headings and the code. The rest stays as typed but for the marks named here, so
that a `*` or `_` in a password or a formula is never taken for emphasis.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.token import Token

from assistant.files.notes.document import Document, Heading, Section, outlined
from assistant.files.notes.readers.front_matter import split_front_matter

_QUERIES = {"dataview", "dataviewjs", "query", "base", "tasks", "compressed-json"}
_CODE_SPAN = r"``[^\n]{1,500}?``|`[^`\n]+`"
_HTML_TAGS = (
    "a|audio|b|big|blockquote|br|center|code|details|div|em|font|h[1-6]|hr|i|iframe|img|kbd|li|mark|ol|p"
    "|pre|small|source|span|strong|sub|summary|sup|table|tbody|td|th|thead|tr|u|ul|video"
)
_BREAKS = {"br": "\n", "p": "\n", "div": "\n", "li": "\n", "tr": "\n", "td": " ", "th": " "}
_INLINE = re.compile(
    rf"""(?P<code>{_CODE_SPAN})
    | \\(?P<escaped>[\[\]()*_\#`|<>.!+~=&-])
    | !?\[\[(?P<wiki>[^\[\]\n]+)\]\]
    | !?\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]\((?:[^()\n]|\([^()\n]*+\))*+\)
    | \*\*(?P<bold>[^*\s][^*\n]*+)\*\*
    | (?<![\w=])==(?P<marked>[^=\s][^=\n]*+)==
    | </?(?P<tag>{_HTML_TAGS})(?:\s[^<>]*+)?/?>
    | (?P<entity>&\#?\w{{2,8}};)
    | ~~(?P<struck>[^~\s][^~\n]*+)~~
    | <(?P<striking>s|del|strike)>(?P<deleted>[^<\n]++)</(?P=striking)>
    | \(\([0-9a-f-]{{36}}\)\)
    | [ ]\^[a-z0-9]{{6}}$""",
    re.VERBOSE | re.MULTILINE,
)
_ATTACHMENT = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|bmp|mp[34]|m4a|mov|base|canvas|excalidraw)$", re.I)
_QUOTE_OR_CALLOUT = re.compile(r"^[ \t]*+(?:>[ \t]*+)++(?:\[![\w-]+\][+-]?)?", re.MULTILINE)
_RULE = re.compile(r"^(?=.*[-*_]{3})[-*_|: \t]++(?:\n|\Z)", re.MULTILINE)
_TABLE_ROW = re.compile(r"^[ \t]*+\|(.*)", re.MULTILINE)
_OUTLINER_RECORDS = re.compile(
    r"^[ \t]*+(?:- )?(?:(?:id|collapsed|heading|background-color|logseq\.[\w.-]++|card-[\w-]++):: .*"
    r"|:LOGBOOK:|CLOCK: \[.*|\* State \".*|:END:)\n?",
    re.MULTILINE,
)
_TAG = re.compile(r"(?<![^\s，。；、])#(?!\d+\b)([\w/-]+)")


def read_markdown(text: str) -> Document:
    properties, body = split_front_matter(text)
    blocks: list[Heading | str] = []
    tags = list(properties.tags)
    for block, is_code in _blocks(_without_comments(body)):
        if is_code:
            blocks.append(block)
        elif isinstance(block, Heading):
            blocks.append(Heading(block.level, " ".join(_plain(block.text).split())))
            tags += _tags_in(block.text)
        else:
            text = _plain(_RULE.sub("", _QUOTE_OR_CALLOUT.sub("", _OUTLINER_RECORDS.sub("", block))))
            blocks.append(_TABLE_ROW.sub(_cells, text))
            tags += _tags_in(block)
    document = outlined(blocks, _plain(properties.title))
    opening = Section(f"{_plain(properties.sections[0].text)}\n\n{document.sections[0].text}")
    sections = [opening, *document.sections[1:]]
    return replace(properties, title=document.title, sections=sections, tags=tuple(tags))


def _tokens(text: str) -> list[Token]:
    return MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text)


def _blocks(text: str) -> Iterator[tuple[Heading | str, bool]]:
    """Headings, code and the stretches between them, each with whether it is code."""
    lines, tokens, done = text.split("\n"), _tokens(text), 0
    for position, token in enumerate(tokens):
        # Several lines above `---` are a paragraph and a rule to whoever typed them, not a heading.
        is_heading = (
            token.type == "heading_open" and not token.level and "\n" not in tokens[position + 1].content
        )
        if token.map and (is_heading or token.type == "fence"):
            yield "\n".join(lines[done : token.map[0]]), False
            done = token.map[1]
            if is_heading:
                yield Heading(int(token.tag[1]), tokens[position + 1].content), False
            elif token.info.strip() not in _QUERIES:
                yield token.content, True
    yield "\n".join(lines[done:]), False


def _without_comments(text: str) -> str:
    """Drops `%%` and HTML comments. Their marks mean nothing inside code, or if never closed."""
    for opener, closer in (("%%", "%%"), ("<!--", "-->")):
        if opener in text:
            prose, kept, done = _code_blanked(text), [], 0
            while (start := prose.find(opener, done)) >= 0 and (end := prose.find(closer, start + 2)) >= 0:
                kept.append(text[done:start])
                done = end + len(closer)
            text = "".join([*kept, text[done:]])
    return text


def _code_blanked(text: str) -> str:
    """The text at the same length, with spaces in place of code."""
    lines = text.split("\n")
    for token in _tokens(text):
        if token.map and token.type == "fence":
            fenced = slice(*token.map)
            lines[fenced] = [" " * len(line) for line in lines[fenced]]
    return re.sub(_CODE_SPAN, lambda span: " " * len(span[0]), "\n".join(lines))


def _cells(row: re.Match[str]) -> str:
    return " | ".join(cell.strip() for cell in row[1].rstrip("| \t").split("|"))


def _tags_in(text: str) -> list[str]:
    return _TAG.findall(_INLINE.sub(lambda mark: mark["bold"] or mark["marked"] or "·", text))


def _plain(text: str) -> str:
    return _INLINE.sub(_unmarked, text)


def _unmarked(mark: re.Match[str]) -> str:
    kind = mark.lastgroup
    if kind is None:
        return ""
    text = mark[kind]
    match kind:
        case "code":
            return text.strip("`")
        case "wiki":
            return _link_text(text)
        case "label" | "bold" | "marked":
            return _plain(text)
        case "struck" | "deleted":
            # What follows is often the correction, and must not run into it.
            return f"~~{_plain(text)}~~{' ' if mark.string[mark.end() : mark.end() + 1].strip() else ''}"
        case "tag":
            return _BREAKS.get(text, "")
        case _:
            return html.unescape(text)


def _link_text(link: str) -> str:
    """`Kyoto|the old capital` reads "the old capital (Kyoto)", so that either finds the note."""
    target, _, label = link.replace("\\|", "|").partition("|")
    note, _, heading = target.partition("#")
    if _ATTACHMENT.search(note):
        return ""
    name = " ".join(filter(None, [note.removesuffix(".md"), "" if heading.startswith("^") else heading]))
    if not label:
        return name
    name = name.rpartition("/")[2]
    return label if name.casefold() in label.casefold() else f"{label} ({name})"
