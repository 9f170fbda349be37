"""ProbModelXML, the format of OpenMarkov.

Each module reads and writes one part of a file. A new kind of network is a row in
`network.KINDS`, and a new relation a row in `potentials.READERS` and `potentials.WRITERS`.
"""

from pondera.formats.pgmx.network import read, write

__all__ = ["read", "write"]
