"""The rules for names, on small vocabularies in their publishers' forms."""

import random

import pytest

from conceptmatch import Annotator, Ontology, explain, fit
from conceptmatch.documents import Document, Mention
from conceptmatch.ontology import Concept
from conceptmatch.ontology.concept import Release, synonyms_of

HEADER = "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdescription\ttype_of_gene\n"
HUMAN, MOUSE = 9606, 10090
GENES = [
    (HUMAN, 355, "FAS", "APT1|CD95", "Fas cell surface death receptor"),
    (HUMAN, 652, "BMP4", "-", "bone morphogenetic protein 4"),
    (HUMAN, 672, "BRCA1", "-", "BRCA1 DNA repair associated"),
    (HUMAN, 675, "BRCA2", "FAD", "BRCA2 DNA repair associated"),
    (HUMAN, 1080, "CFTR", "CF", "cystic fibrosis transmembrane conductance regulator"),
    (HUMAN, 2353, "FOS", "C-FOS", "Fos proto-oncogene"),
    (HUMAN, 4233, "MET", "HGFR", "MET proto-oncogene"),
    (HUMAN, 5578, "PRKCA", "PKC-alpha", "protein kinase C alpha"),
    (HUMAN, 5970, "RELA", "p65", "RELA proto-oncogene"),
    (HUMAN, 6181, "RPLP2", "P2", "ribosomal protein lateral stalk subunit P2"),
    (HUMAN, 8839, "CCN5", "WISP2", "cellular communication network factor 5"),
    (HUMAN, 9076, "CLDN1", "-", "claudin 1"),
    (HUMAN, 1366, "CLDN7", "CLDN1|CEPTRL2", "claudin 7"),
    (HUMAN, 26284, "ERAL1", "ERA", "Era like 12S mitochondrial rRNA chaperone 1"),
    (HUMAN, 65125, "WNK1", "p65", "WNK lysine deficient protein kinase 1"),
    (MOUSE, 12159, "Bmp4", "-", "bone morphogenetic protein 4"),
    (MOUSE, 14102, "Fas", "lpr", "Fas cell surface death receptor"),
]


def concept(id, name, *synonyms, parent=None, kind=""):
    return Concept(id, name, synonyms_of(synonyms), "", (parent,) * bool(parent), kind=kind)


def taxa(ranks):
    rows = [
        (10088, "Mus", "genus", None, "mice", "mouse"),
        (10090, "Mus musculus", "species", 10088, "mouse"),
        (10092, "Mus musculus domesticus", "subspecies", 10090),
        (562, "Escherichia coli", "species", None, "Bacillus coli"),
        (110766, "Entamoeba coli", "species", None),
        (1763, "Mycobacterium", "genus", None),
        (1773, "Mycobacterium tuberculosis", "species", 1763),
        (55571, "Dioscorea alata", "species", None, "name"),
        (6490, "Conus", "genus", None),
        (192919, "Conus spurius", "species", 6490),
        (150976, "Chiloplacus symmetricus", "species", None),
        (7227, "Drosophila melanogaster", "species", None),
    ]
    concepts = [
        concept(f"NCBITaxon:{id}", name, *others, parent=up and f"NCBITaxon:{up}", kind=rank * ranks)
        for id, name, rank, up, *others in rows
    ]
    return Ontology(Release(concepts, "ncbitaxon"))


@pytest.fixture(scope="module")
def gene_info(tmp_path_factory):
    path = tmp_path_factory.mktemp("genes") / "download"
    rows = (f"{taxon}\t{id}\t{symbol}\t-\t{a}\t{b}\tprotein-coding\n" for taxon, id, symbol, a, b in GENES)
    path.write_text(HEADER + "".join(rows))
    return path


@pytest.fixture(scope="module")
def genes(gene_info):
    return Annotator(gene_info)


def names(annotator, text):
    return [a.name for a in annotator.annotate(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("WISP-2, Fas, c-fos, PKCalpha and hRELA", ["CCN5", "FAS", "FOS", "PRKCA", "RELA"]),
        ("carriers of BRCA1/2 variants", ["BRCA1", "BRCA2"]),
        ("They met in that era, with FAD, at P = 2.", []),
        ("the ERA of MET", ["MET"]),
        ("The ERA gene. ERA rose.", ["ERAL1", "ERAL1"]),
        ("ERA, or ERAL1", ["ERAL1", "ERAL1"]),
        ("CFTR in cystic fibrosis (CF). CF is common.", ["CFTR"]),
        ("p65", ["RELA"]),
        ("WNK1, or p65", ["WNK1", "WNK1"]),
        ("CLDN1 and CLDN7", ["CLDN1", "CLDN7"]),
        ("apt1 and brca1", ["BRCA1"]),
    ],
)
def test_genes(genes, text, expected):
    assert names(genes, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BMP4 and CD95", ["BMP4", "FAS"]),
        ("BMP4 and CD95 in mice", ["Bmp4", "Fas"]),
        ("Bmp4 and CD95", ["Bmp4", "Fas"]),
        ("Bmp4 in patients, humans and mice", ["BMP4"]),
        ("RELA in mice", ["RELA"]),
        ("the lpr allele", []),
    ],
)
def test_a_gene_is_of_the_species_that_the_document_speaks_of(genes, text, expected):
    assert names(genes, text) == expected


def test_a_batch_and_a_saved_index_give_what_each_text_does_alone(genes, tmp_path):
    words = "BMP4 Bmp4 CD95 mice human ERA gene p65 WNK1 BRCA1/2/3 / CF (CF) fibrosis , . and met P = 2 é"
    rng = random.Random(0)
    texts = [" ".join(rng.choices(words.split(), k=rng.randrange(12))) for _ in range(300)]
    alone = [list(genes.annotate(text)) for text in texts]
    genes.save(tmp_path / "genes.index")
    assert [list(found) for found in Annotator.load(tmp_path / "genes.index").annotate_many(texts)] == alone
    assert sum(map(len, alone)) > 300
    assert all(len({(a.start, a.end) for a in found}) == len(found) for found in alone)


def test_what_was_learned_goes_before_the_document(gene_info):
    annotator = Annotator(gene_info, learned=[("ERA", "NCBIGene:26284"), ("p65", "NCBIGene:65125")])
    assert names(annotator, "ERA, RELA and p65") == ["ERAL1", "RELA", "WNK1"]


def test_a_fitted_annotator_keeps_the_rules(gene_info):
    gold = [Document(str(n), "ERA and p65 met.", (Mention("NCBIGene:26284", ((0, 3),)),)) for n in range(10)]
    assert names(fit(gene_info, gold), "ERA, and BMP4 in mice") == ["ERAL1", "Bmp4"]


def test_a_joined_vocabulary_keeps_its_own_rules(gene_info):
    joined = Annotator([gene_info, {"X:1": "rod cell", "X:2": "cone", "X:3": "cone"}])
    assert names(joined, "rod cells met cones, p65 and BMP4") == ["rod cell", "cone", "cone", "RELA", "BMP4"]


def test_other_vocabularies_have_no_hints():
    assert "names" not in Annotator({"X:1": "BMP4"})._index.structures


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a mouse, mice, and murine cells", ["Mus musculus"] * 3),
        ("Write your name.", []),
        ("Dioscorea alata, or name", ["Dioscorea alata"] * 2),
        ("grown in E. coli", ["Escherichia coli"]),
        ("Entamoeba coli and E. coli", ["Entamoeba coli"] * 2),
        ("Entamoeba, such as E. coli", ["Entamoeba coli"]),
        ("M. tuberculosis", ["Mycobacterium tuberculosis"]),
        ("C. symmetricus", ["Chiloplacus symmetricus"]),
        ("Conus: C. spurius and C. symmetricus", ["Conus", "Conus spurius"]),
        ("the conus of the cord", []),
    ],
)
def test_taxa(text, expected):
    assert names(Annotator(taxa(ranks=True)), text) == expected


def test_a_mouse_is_the_genus_if_asked():
    annotator = Annotator(taxa(ranks=True), prefer_general=True)
    assert names(annotator, "a mouse, Mus musculus, E. coli") == ["Mus", "Mus musculus", "Escherichia coli"]


@pytest.mark.parametrize("ranks", [True, False])
def test_species_are_told_by_rank_or_by_name(ranks):
    found = names(Annotator(taxa(ranks), preset="species"), "Mus, Mus musculus domesticus and Drosophila")
    assert found == ["Mus musculus domesticus", "Drosophila melanogaster"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the SEM of each SNP in cancer cells", []),
        ("A549 and H460", []),
        ("A549, H460 and HeLa cells. A549 grew.", ["A-549", "NCI-H460", "HeLa", "A-549"]),
        ("A549 p53-/- cells", ["A-549"]),
        ("H460. Cells grew.", []),
        ("HeLa extracts", ["HeLa"]),
        ("20 cells", []),
    ],
)
def test_cell_lines(text, expected):
    lines = ["A-549", ["NCI-H460", "H460"], "HeLa", "SEM", "SNP", "Cancer", "20"]
    lines += [f"HeLa {clone}" for clone in ("S3", "229", "Kyoto", "B")]
    assert names(Annotator({f"CVCL_{n:04}": line for n, line in enumerate(lines)}), text) == expected


def test_chemicals_are_no_proteins_nucleic_acids_or_roles():
    concepts = [
        concept("MESH:D011506", "Proteins"),
        concept("MESH:D007287", "Inorganic Chemicals"),
        concept("MESH:D007328", "Insulin", parent="MESH:D011506"),
        concept("MESH:D002118", "Calcium")._replace(parents=("MESH:D011506", "MESH:D007287")),
        concept("MESH:D005492", "Folic Acid"),
        concept("MESH:D007854", "Lead"),
        concept("MESH:D017137", "Nonoxynol", "Today"),
        concept("CHEBI:50906", "role"),
        concept("CHEBI:23888", "drug", parent="CHEBI:50906"),
        concept("CHEBI:33696", "nucleic acid"),
        concept("CHEBI:16991", "DNA", parent="CHEBI:33696"),
    ]
    annotator = Annotator(Ontology(Release(concepts)), preset="chemical")
    text = "Today a drug, insulin or DNA may lead to calcium, Ca2+ and folate."
    assert names(annotator, text) == ["Calcium", "Calcium", "Folic Acid"]
    assert names(annotator, "lead exposure") == ["Lead"]


def test_of_all_mesh_only_the_chemicals_take_part(tmp_path):
    rows = "id,name,alt_ids\nMESH:D005947,Glucose,D09.947\nMESH:D005334,Fever,C23.888\n"
    (tmp_path / "mesh.csv").write_text(rows)
    annotator = Annotator([tmp_path / "mesh.csv", {"OWN:1": "wonderin"}], preset="chemical")
    assert names(annotator, "glucose, fever and wonderin") == ["Glucose", "wonderin"]


def test_explain_names_the_rule(genes):
    assert "cue word" in str(explain(genes, "the ERA of it"))
