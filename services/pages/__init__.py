"""Games as pictures: the pages that `serve` shows, the replay file and a position as SVG.

Python draws everything that lies on the table, once for all three. The scripts in `static` only
place those drawings and take clicks.
"""
