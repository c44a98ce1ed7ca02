"""A glossary: GLOSSARY.md, with a bullet for each term."""

from fusty import formats
from fusty.formats.base import FileNames, Format, Traits
from fusty.formats.editor import Editor
from fusty.formats.parsed_root import ParsedRoot
from fusty.model import Document, Entry, Shape
from fusty.text.markdown import item_text, outline


def parse(path, text):
    lines = text.split("\n")
    entries = []
    for first, last in outline(text).items:
        term = item_text(lines[first - 1]).partition(":")[0]
        entries.append(Entry(path=path, line=first, end=last, title=term, key=term, type="term", shape=Shape.BULLET))
    return Document(path=path, role="entries", entries=tuple(entries))


class GlossaryEditor(Editor):
    def archive(self, draft, item, now, replaced_by):
        draft.append(draft.within(item.root, "OLD-TERMS.md"), self.cut(draft, item), "# Old terms")


class Glossary(Format):
    name = "glossary"
    traits = Traits(is_single_file=True)

    def file_names(self):
        return FileNames(well_known=("GLOSSARY.md",))

    def find(self, search):
        if search.reader.exists("GLOSSARY.md"):
            yield search.root("", self.name, file="GLOSSARY.md")

    def read(self, reader):
        documents = reader.documents([reader.root.file], parse)
        counts = {"terms": sum(len(document.entries) for document in documents)}
        return ParsedRoot(root=reader.root, documents=documents, counts=counts)

    def editor(self):
        return GlossaryEditor()


formats.register(Glossary())
