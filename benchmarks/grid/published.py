"""The best results of Funk et al. 2014 (BMC Bioinformatics 15:59): its Tables 3, 4 and 5, in our names."""

from conceptmatch.settings import SYSTEMS
from conceptmatch.tuning.chapters.subject import Published

# The paper's 0.01 after Bonferroni's correction.
ALPHA = 0.00036

# Per ontology: F1, precision, recall, then a value for each parameter of the grid in its order. "*" is any.
_TABLES = {
    "conceptmapper": """
        CL        .83 .88 .78  contiguous insensitive porter/lemma none false false exact
        GO_CC     .77 .92 .66  contiguous insensitive porter       none false false exact
        GO_MF     .14 .44 .08  contiguous *           lemma        none false false exact
        GO_BP     .36 .46 .29  contiguous insensitive porter       none false false all
        SO        .56 .56 .57  contiguous insensitive porter/lemma none false false exact
        CHEBI     .56 .55 .56  contiguous *           lemma        none false true  exact
        NCBITaxon .69 .61 .79  skip_any/skip_any_allow_overlap * lemma pubmed false false exact
        PR        .57 .57 .57  *          fold_digit  none         none false false all
    """,
    "ncbo": """
        CL        .32 .76 .20  true  * *      * 1/3 true
        GO_CC     .40 .75 .27  true  * *      * 1/3 *
        GO_MF     .08 .47 .04  false * *      * *   false
        GO_BP     .25 .70 .15  true  * *      * *   true
        SO        .44 .63 .33  true  * *      * 3   true
        CHEBI     .56 .70 .46  true  * *      * 1/3 true
        NCBITaxon .04 .16 .02  true  * *      * 5   *
        PR        .50 .49 .51  true  * pubmed * 1/3 true
    """,
    "metamap": """
        CL        .69 .61 .80  *      false matters default/unique all      0     1/3
        GO_CC     .70 .67 .73  *      false matters default/unique *        0/600 1/3
        GO_MF     .09 .09 .09  *      false matters default/unique *        0/600 1/3
        GO_BP     .42 .53 .34  *      false matters *              adj_noun 0     5
        SO        .50 .47 .54  strict false *       default/unique none     600   3
        CHEBI     .42 .36 .50  strict false matters default/unique none     0/600 5
        NCBITaxon .45 .31 .88  *      false matters default/unique none     0/600 3
        PR        .36 .39 .34  *      false *       default/unique none     600   3/5
    """,
}


def _parse(system: str, cells: list[str]) -> Published:
    f1, precision, recall = map(float, cells[:3])
    parameters = SYSTEMS[system].parameters()
    setting = {
        name: tuple(map(parameters[name].parse, cell.split("/")))
        for name, cell in zip(SYSTEMS[system].grid(), cells[3:], strict=True)
        if cell != "*"
    }
    return Published(precision, recall, f1, setting)


def funk_2014(ontology: str) -> dict[str, Published]:
    """The paper's best on one ontology, by system."""
    return {
        system: _parse(system, cells[1:])
        for system, table in _TABLES.items()
        for cells in map(str.split, table.strip().splitlines())
        if cells[0] == ontology
    }
