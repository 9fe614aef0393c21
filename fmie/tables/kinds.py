"""What kind of file a path holds, by its opening or else by its suffix. Light to import."""

import gzip
import re
import zlib
from contextlib import suppress
from pathlib import Path

TEXT_TABLE = "a table in text"
WORKBOOK = "a workbook"
XML = "XML"
GML = "GML"
PAJEK = "Pajek"
SIF = "a SIF list"
LGL = "an LGL list"
ADJACENCY = "an adjacency list"

# Each kind's suffixes, and how such a file opens. Those without a name above are known only to be refused.
_KINDS = {
    WORKBOOK: (
        "xlsx xlsm xlsb xls ods",
        rb"\xd0\xcf\x11\xe0|PK\x03\x04(?s:.{26})(\[Content_Types|_rels/|xl/)",
    ),
    XML: ("graphml gexf xml", rb"<(\?xml|graphml|gexf)\s"),
    GML: ("gml", rb"((Creator|Version) .*\s+)*graph\s*\["),
    PAJEK: ("net paj pajek", rb"(?i:(%.*\s+)*\*(vertices|network)\s)"),
    SIF: ("sif", None),
    LGL: ("lgl", rb"# \S+\r?\n([A-Za-z][^\s,;|]*( [\d.]+)?\r?\n)+# \S+\r?\n"),
    ADJACENCY: ("adjlist", None),
    "a zip archive": ("zip", rb"PK\x03\x04"),
    "an archive": ("tar tgz bz2 xz 7z rar zst", rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|(?s:.{257})ustar"),
    "an R data file": ("rds rdata rda", rb"RD[ABX]\d\n|X\n\0\0\0|A\n[23]\n\d{6}\n"),
    "a JSON file": ("json jsonl ndjson cyjs", rb'\{\s*["}]|\[\s*[\[{"]'),
    "a Matrix Market file": ("mtx", rb"%%?MatrixMarket"),
    "a Graphviz file": ("dot gv", rb'(strict\s+)?(di)?graph\s*[\w"]*\s*\{(?![\'}])'),
    "a UCINET, GDF or VNA file": ("dl gdf vna", rb"(?i:dl[\s,]+nr?\s*=|nodedef>|\*(node|tie) data)"),
    "a Gephi project": ("gephi", None),
    "a MATLAB or HDF5 file": ("mat h5 hdf5 nc", rb"MATLAB \d\.\d MAT|\x89HDF"),
    "a numpy or pickle file": ("npy npz pkl pickle gpickle", rb"\x93NUMPY|\x80[\x02-\x05]"),
    "a Parquet or Arrow file": ("parquet feather arrow", rb"PAR1\x15|ARROW1\0"),
    "an SPSS or Stata file": ("sav dta", rb"\$FL[23]@|<stata_dta>"),
    "a database": ("sqlite anki2", rb"SQLite format 3"),
    "a document": ("pdf doc docx rtf numbers", rb"%PDF-|\{\\rtf"),
}


def file_suffix(path: Path) -> str:
    """The suffix that tells the format: ".csv" for "Norms.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def kind_of(path: Path) -> str:
    """The kind, in words. A known suffix settles it, and the file need not exist."""
    for kind, (suffixes, _) in _KINDS.items():
        if file_suffix(path)[1:] in suffixes.split():
            return kind
    opening = b""
    # A file that cannot be opened is reported by its reader, and a pipe can be read only once.
    with suppress(OSError, EOFError, ValueError, zlib.error):
        if path.is_file():
            with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
                opening = file.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    if opening.startswith(b"\x1f\x8b"):
        return "a gzip file whose name does not end in .gz"
    return next((kind for kind, (_, sign) in _KINDS.items() if sign and re.match(sign, opening)), TEXT_TABLE)
