"""GraphML and GEXF, read as a stream so that each fault has its line."""

from pathlib import Path
from xml.parsers import expat

from fmie.tables.text import problem, quoted, read_bytes
from fmie.topology.formats.attributes import GraphFile

_FORMATS = {"graphml": "GraphML", "gexf": "GEXF"}
# Drawing attributes that Gephi and yEd write on links, and yEd's name for a node's label.
_DRAWING = {"r", "g", "b", "size", "color", "edge label", "edge id"}
_YED_LABEL = "NodeLabel"


def read_xml(path: Path) -> GraphFile:
    """The one graph of a file, with any graphs nested in it."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    handler = _Handler(GraphFile(path, ""), parser)
    parser.StartElementHandler, parser.EndElementHandler = handler.start, handler.end
    try:
        parser.Parse(read_bytes(path), True)
    except expat.ExpatError as error:
        fault = f"the XML is damaged or cut short ({expat.ErrorString(error.code)}). Export it again."
        raise problem(path, error.lineno, fault) from None
    except (LookupError, ValueError) as error:
        if type(error) not in (LookupError, ValueError):
            raise
        raise problem(path, 1, f"the XML's encoding cannot be read ({error}). Save it as UTF-8.") from None
    return handler.finish()


class _Handler:
    """The two formats share their shape: declared attributes, then nodes and edges that hold values."""

    def __init__(self, graph: GraphFile, parser: expat.XMLParserType) -> None:
        self.graph, self.parser = graph, parser
        self.values = {"node": graph.node_values, "edge": graph.link_values}
        self.titles: dict[tuple[str, str], str] = {}
        self.defaults: dict[tuple[str, str], str] = {}
        self.declared: list[tuple[str, str]] = []
        self.attribute_class = "node"
        # Whether links are directed unless they say otherwise, for each open graph.
        self.directed = [False]
        self.graphs = 0
        self.timed: dict[str, str | None] = {}
        self.inside: list[tuple[str, int]] = []
        self.text: list[str] = []
        self.key = ""

    def start(self, tag: str, given: dict[str, str]) -> None:
        tag, graph, line = tag.rpartition(":")[2], self.graph, self.parser.CurrentLineNumber
        if not graph.format:
            if tag not in _FORMATS:
                raise problem(
                    graph.path, line, f"{quoted(tag)} opens neither GraphML nor GEXF. Export as one."
                )
            graph.format = _FORMATS[tag]
        elif tag == "edge":
            said = given.get("directed") or given.get("type")
            directed = self.directed[-1] if said is None else said in ("true", "1", "directed")
            self.inside.append(
                (tag, graph.add_link(given.get("source"), given.get("target"), line, directed))
            )
            self.timed = {}
            self.store("weight", given.get("weight"))
        elif tag in ("data", "default", _YED_LABEL):
            self.key, self.text = given.get("key", ""), []
            self.parser.CharacterDataHandler = self.text.append
        elif tag == "node":
            self.inside.append((tag, graph.add_node(given.get("id"), line)))
            self.store("label", given.get("label"))
        elif tag == "attvalue":
            title, value = self.title(given.get("for") or given.get("id", "")), given.get("value")
            if self.inside and self.inside[-1][0] == "edge" and self.timed.setdefault(title, value) != value:
                graph.changing.setdefault(title, line)
            self.store(title, value)
        elif tag in ("key", "attribute"):
            owner = given.get("for", "all") if tag == "key" else self.attribute_class
            self.declared = [(kind, given.get("id", "")) for kind in self.values if owner in (kind, "all")]
            title = given.get("attr.name") or given.get("title") or given.get("id", "")
            self.titles |= dict.fromkeys(self.declared, title)
        elif tag == "attributes":
            self.attribute_class = given.get("class", "node")
        elif tag == "graph":
            self.graphs += not self.inside
            if self.graphs > 1:
                raise problem(graph.path, line, "a second graph begins. Save one graph in each file.")
            said = given.get("edgedefault") or given.get("defaultedgetype")
            self.directed.append(self.directed[-1] if said is None else said == "directed")
        elif tag == "hyperedge":
            raise problem(graph.path, line, "a hyperedge is not a link between two memories. Use edges.")

    def end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in self.values:
            self.inside.pop()
        elif tag == "graph":
            self.directed.pop()
        elif tag in ("data", "default", _YED_LABEL):
            self.parser.CharacterDataHandler = None
            text, self.text = "".join(self.text).strip(), []
            if tag == "default":
                self.defaults |= dict.fromkeys(self.declared, text)
            else:
                self.store("label" if tag == _YED_LABEL else self.title(self.key), text or None)

    def title(self, key: str) -> str:
        return self.titles.get((self.inside[-1][0], key), key) if self.inside else key

    def store(self, title: str, value: str | None) -> None:
        if value is not None and self.inside:
            kind, index = self.inside[-1]
            self.values[kind].setdefault(title, {})[index] = value

    def finish(self) -> GraphFile:
        graph = self.graph
        for (kind, key), default in self.defaults.items():
            if kind == "edge":
                title = self.titles[kind, key]
                everywhere = dict.fromkeys(range(len(graph.lines)), default)
                graph.link_values[title] = everywhere | graph.link_values.get(title, {})
        graph.link_values = {
            title: each for title, each in graph.link_values.items() if title.lower() not in _DRAWING
        }
        return graph
