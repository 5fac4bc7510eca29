import csv

from markdown_it import MarkdownIt

from dissensus.core.results import Figure, Table
from dissensus.report.agreement import percent
from dissensus.report.page import Folded, Section
from dissensus.report.tables import as_latex, as_markdown, write_tables

ODD = "[a|b] *c* `d` <e> &amp; 5% $6 #7 {f}_g ~^\\"
TABLE = Table(
    "Shares & more",
    ["Label", "Items", "Items"],
    [[ODD, 1200, percent(Figure(0.5, 0.25, 0.75))], ["=1+1\nx", 3, None]],
)


def test_markdown_renders_as_the_same_text():
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(as_markdown(TABLE))
    cells = ["".join(child.content for child in token.children) for token in tokens if token.type == "inline"]
    assert cells[4:8] == [ODD, "1,200", "50.0% (25.0% to 75.0%)", "=1+1 x"]


def test_latex_escapes_every_special_character():
    assert (
        r"{[}a\textbar{}b{]} {*}c{*} `d` \textless{}e\textgreater{} \&amp; 5\% \$6 \#7 \{f\}\_g "
        r"\textasciitilde{}\textasciicircum{}\textbackslash{} & 1,200 & 50.0\% (25.0\% to 75.0\%) \\"
    ) in as_latex(TABLE).splitlines()


def test_csv_has_bare_numbers_and_no_formula(tmp_path):
    write_tables([Section("Results", [Folded("More", [TABLE])])], tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"1-shares-more.{end}" for end in ("csv", "md", "tex")
    ]
    with (tmp_path / "1-shares-more.csv").open(encoding="utf-8-sig", newline="") as file:
        head, first, second = csv.reader(file)
    assert head == ["Label", "Items", "Items_", "Items low", "Items high"]
    assert first == [ODD, "1200", "0.500000", "0.250000", "0.750000"]
    assert second[0].startswith("'=")
