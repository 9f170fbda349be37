"""Workbooks, changed as a reviewer would change them and recalculated by LibreOffice Calc."""

import os
import shutil
import subprocess
from zipfile import ZipFile

from lxml import etree

_MAIN = {"x": "http://schemas.openxmlformats.org/spreadsheetml/2006/main"}
_ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>"""


def changed(source, target, values):
    """Copy a workbook with new values by name or address, and with no formula's result stored."""
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        book = etree.fromstring(old.read("xl/workbook.xml"))
        sheets = book.xpath("//x:sheet/@name", namespaces=_MAIN)
        trees = {
            f"xl/worksheets/sheet{n}.xml": etree.fromstring(old.read(f"xl/worksheets/sheet{n}.xml"))
            for n in range(1, len(sheets) + 1)
        }
        for name, value in values.items():
            named = book.xpath("//x:definedName[@name=$n]/text()", n=name, namespaces=_MAIN)
            (place,) = [name] if "!" in name else named
            sheet, address = place.replace("$", "").split("!")
            tree = [*trees.values()][sheets.index(sheet)]
            (cell,) = tree.xpath("//x:c[@r=$a]", a=address, namespaces=_MAIN)
            cell[:] = cell.xpath("x:v", namespaces=_MAIN)  # typing replaces a formula
            cell[0].text = repr(value)
        for tree in trees.values():
            for stored in tree.xpath("//x:c[x:f]/x:v", namespaces=_MAIN):
                stored.getparent().remove(stored)
        for part in old.namelist():
            new.writestr(part, etree.tostring(trees[part]) if part in trees else old.read(part))


def recalculate(paths, folder):
    """Save each workbook, with the results that Calc gets, under the same name in `folder`."""
    if not shutil.which("soffice"):
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "update", "-qq"], check=False)  # one source may be down
        install = ["apt-get", "install", "-qqy", "--no-install-recommends", "libreoffice-calc"]
        subprocess.run(install, check=True, env=quiet)
    (settings := folder / "profile" / "user").mkdir(parents=True)
    (settings / "registrymodifications.xcu").write_text(_ALWAYS_RECALCULATE)
    command = ["soffice", f"-env:UserInstallation={settings.parent.as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", folder, *paths]
    subprocess.run(command, check=True, capture_output=True, timeout=600)


def sheets_of(path):
    """Return the text and the numbers of each sheet, by address."""
    with ZipFile(path) as file:
        book = etree.fromstring(file.read("xl/workbook.xml"))
        strings = etree.fromstring(file.read("xl/sharedStrings.xml"))
        texts = ["".join(string.itertext()) for string in strings]
        return {
            name: _cells(etree.fromstring(file.read(f"xl/worksheets/sheet{n}.xml")), texts)
            for n, name in enumerate(book.xpath("//x:sheet/@name", namespaces=_MAIN), 1)
        }


def _cells(tree, texts):
    kinds = {"s": lambda text: texts[int(text)], "n": float}
    return {
        cell.get("r"): kinds.get(cell.get("t", "n"), str)(text)
        for cell in tree.iterfind(".//x:c", _MAIN)
        if (text := cell.findtext("x:v", namespaces=_MAIN))
    }


def formulas_of(path):
    with ZipFile(path) as file:
        parts = [part for part in file.namelist() if part.startswith("xl/worksheets/sheet")]
        trees = [etree.fromstring(file.read(part)) for part in parts]
    return [text for tree in trees for text in tree.xpath("//x:f/text()", namespaces=_MAIN)]
