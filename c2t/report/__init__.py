"""Systems side by side: running them, a table for the terminal, and one self-contained HTML page.

`comparison` runs and scores, `examples` packs what the page shows of each example, `chart` lays out the chart, and
`page` joins these with the markup, style and scripts in `assets`.
"""

from c2t.report.comparison import Comparison, compare
from c2t.report.page import html

__all__ = ["Comparison", "compare", "html"]
