"""Small releases in the publishers' layouts, by the path of each file. The records are invented."""

import json

FULL_NAME, SYNONYM = "900000000000003001", "900000000000013009"
US, GB, PREFERRED = "900000000000509007", "900000000000508004", "900000000000548007"


def table(*rows):
    """Tab-separated, from cells with commas between them."""
    return "".join(row.replace(",", "\t") + "\r\n" for row in rows)


def rf2(columns, *rows):
    """Each row is its id, year, whether it is active, and then the columns."""
    cells = (row.split(",", 3) for row in rows)
    return table(
        f"id,effectiveTime,active,moduleId,{columns}",
        *(f"{id},{year}0131,{active},900000000000207008,{rest}" for id, year, active, rest in cells),
    )


def descriptions(*rows):
    return rf2("conceptId,languageCode,typeId,term,caseSignificanceId", *(f"{row},1" for row in rows))


DESCRIPTIONS = "Snapshot/Terminology/sct2_Description_Snapshot-en_INT_20250101.txt"
SNOMED = {
    DESCRIPTIONS: descriptions(
        f"11,2020,1,101,en,{FULL_NAME},Pebble fever (disorder)",
        f"12,2020,1,101,en,{SYNONYM},Gravel colour fever",
        f"13,2020,1,101,en,{SYNONYM},Gravel color fever",
        f"14,2020,0,101,en,{SYNONYM},Old ague",
        f'21,2020,1,102,en,{SYNONYM},"Hot" foot of 5" width',
        f"31,2020,1,103,en,{FULL_NAME},Stone fever (disorder)",
    ),
    "Snapshot/Terminology/sct2_Description_Snapshot-de_INT_20250101.txt": descriptions(
        f"15,2020,1,101,de,{SYNONYM},Kieselfieber", f"22,2020,1,102,de,{SYNONYM},Heißer Fuß"
    ),
    "Snapshot/Terminology/sct2_Concept_Snapshot_INT_20250101.txt": rf2(
        "definitionStatusId", "101,2020,1,1", "102,2020,1,1", "103,2020,0,1"
    ),
    "Snapshot/Terminology/sct2_Relationship_Snapshot_INT_20250101.txt": rf2(
        "sourceId,destinationId,relationshipGroup,typeId",
        *("1,2020,1,102,101,0,116680003", "2,2020,0,101,103,0,116680003", "3,2020,1,101,102,0,363698007"),
    ),
    "Snapshot/Terminology/sct2_StatedRelationship_Snapshot_INT_20250101.txt": rf2(
        "sourceId,destinationId,relationshipGroup,typeId", "4,2020,1,101,102,0,116680003"
    ),
    "Snapshot/Terminology/sct2_TextDefinition_Snapshot-en_INT_20250101.txt": descriptions(
        "41,2020,1,101,en,900000000000550004,A fever."
    ),
    "Snapshot/Refset/Language/der2_cRefset_LanguageSnapshot-en_INT_20250101.txt": rf2(
        "refsetId,referencedComponentId,acceptabilityId",
        *(f"a,2020,1,{US},11,{PREFERRED}", f"b,2020,1,{GB},12,{PREFERRED}", f"c,2020,1,{US},13,{PREFERRED}"),
    ),
    "Snapshot/Refset/Content/der2_cRefset_AssociationSnapshot_INT_20250101.txt": rf2(
        "refsetId,referencedComponentId,targetComponentId", "d,2020,1,900000000000527005,103,101"
    ),
    "Full/Terminology/sct2_Description_Full-en_INT_20250101.txt": descriptions(
        f"14,2020,0,101,en,{SYNONYM},Old ague",
        f"14,2002,1,101,en,{SYNONYM},Old ague",
        f"11,2002,1,101,en,{FULL_NAME},Peble fever (disorder)",
        f"11,2020,1,101,en,{FULL_NAME},Pebble fever (disorder)",
    ),
    "Full/Terminology/sct2_Concept_Full_INT_20250101.txt": rf2(
        "definitionStatusId", "101,2020,1,1", "101,2002,0,1"
    ),
}

OMOP = {
    "CONCEPT.csv": table(
        "concept_id,concept_name,domain_id,vocabulary_id,standard_concept,concept_code,invalid_reason",
        *(
            "101,Fever,Condition,Toy,S,F1,",
            '102,"Hot foot,Condition,Toy,S,F2,',
            '103,Ague 5",Condition,Toy,,F3,U',
        ),
    ),
    "CONCEPT_SYNONYM.csv": table(
        "concept_id,concept_synonym_name,language_concept_id",
        *("101,Fever,4180186", "101,Pyrexia; high,4180186", "101,Fiebre,4182511", "999,Absent,4180186"),
    ),
    "CONCEPT_RELATIONSHIP.csv": table(
        "concept_id_1,concept_id_2,relationship_id,invalid_reason",
        *("102,101,Is a,", "101,102,Subsumes,", "101,103,Is a,D", "103,101,Concept replaced by,"),
    ),
}

LOINC = {
    "LoincTable/Loinc.csv": '"LOINC_NUM","COMPONENT","CLASS","STATUS",'
    '"RELATEDNAMES2","SHORTNAME","LONG_COMMON_NAME"\n'
    '"1-1","Pollen","AIR","ACTIVE","Air; Count","Pollen ct","Pollen count, air"\n'
    '"2-2","Spores","AIR","DEPRECATED","","","Deprecated Spore count"\n'
    '"3-3","Dust","AIR","DISCOURAGED","","","Dust count"\n',
    "LoincTable/MapTo.csv": '"LOINC","MAP_TO","COMMENT"\n"2-2","1-1",""\n',
    "AccessoryFiles/ComponentHierarchyBySystem/ComponentHierarchyBySystem.csv": (
        "PATH_TO_ROOT,SEQUENCE,IMMEDIATE_PARENT,CODE,CODE_TEXT\n,1,,LP1-1,Air\nLP1-1,1,LP1-1,1-1,Pollen\n"
    ),
}

RXNORM = {
    "rrf/RXNCONSO.RRF": "1|ENG||||||11||||MTHSPL|SU|A|PEBBLAMINE BASE||N||\n"
    "1|ENG||||||12||||RXNORM|TMSY|1|pebblAMINE||N||\n1|ENG||||||13||||RXNORM|IN|1|pebblamine||N||\n"
    "2|ENG||||||14||||RXNORM|BN|2|Pebblex||N||\n3|ENG||||||15||||RXNORM|IN|3|gravelol||O||\n"
    "1|ENG||||||16||||RXNORM|SY|1|old pebblamine||O||\n"
    "101|ENG||||||17||||RXNORM|SCD|4|pebblamine pill||N||\n",
    "rrf/RXNREL.RRF": "1||CUI|RN|2||CUI|tradename_of|9||RXNORM||||N||\n"
    "1||CUI|RN|101||CUI|isa|9||RXNORM||||N||\n",
    "rrf/RXNCUI.RRF": "7|RXNORM_04AC|RXNORM_06AC|1|1|\n",
}

ORDER = "".join(
    f"{number:05} {code:7} 1 {short:60} {long}\r\n"
    for number, (code, short, long) in enumerate(
        [
            ("Z98", "Pebble fever", "Pebble fever"),
            ("Z980XXA", "Pebble fvr, init", "Pebble fever, first visit"),
        ],
        1,
    )
)


def rubric(kind, label):
    return f'<Rubric kind="{kind}"><Label xml:lang="en">{label}</Label></Rubric>'


CLAML = f"""<ClaML version="2.0.0"><Title name="ICD-10-en" version="2019">Title</Title>
<ModifierClass code=".0" modifier="M">{rubric("preferred", "With rash")}</ModifierClass>
<ModifierClass code=".1" modifier="M">{rubric("preferred", "With coma")}</ModifierClass>
<Class code="Z90-Z99" kind="block"><ModifiedBy code="M" all="false">
<ValidModifierClass code=".0"/></ModifiedBy>
{rubric("preferred", "Fevers")}</Class>
<Class code="Z98" kind="category"><SuperClass code="Z90-Z99"/>
{rubric("preferred", 'Pebble fever<Reference class="in brackets">K77.0</Reference>')}
{rubric("inclusion", "<Fragment>Gravel (acute):</Fragment><Fragment>ague</Fragment>")}
{rubric("exclusion", "Stone fever")}</Class>
<Class code="Z99" kind="category"><SuperClass code="Z90-Z99"/><ExcludeModifier code="M"/>
{rubric("preferred", "Foot")}{rubric("preferredLong", "Fever of the foot")}</Class></ClaML>"""

FHIR = json.dumps(
    {
        "concept": [
            {
                "code": "f",
                "display": "Fever",
                "definition": "Heat.",
                "designation": [{"value": "Pyrexia"}, {"language": "de-CH", "value": "Fieber"}],
                "concept": [{"code": "p", "display": "Pebble fever"}],
            },
            {"code": "g", "display": "Gravel fever", "property": [{"code": "above", "valueCode": "p"}]},
            {"code": "a", "display": "Ague", "property": [{"code": "inactive", "valueBoolean": True}]},
        ],
        "property": [{"code": "above", "uri": "http://hl7.org/fhir/concept-properties#parent"}],
        "url": "http://example.org/fevers",
        "name": "Fevers",
        "resourceType": "CodeSystem",
    }
)
FHIR_XML = """<CodeSystem xmlns="http://hl7.org/fhir"><url value="http://example.org/fevers"/>
<name value="Fevers"/>
<property><code value="above"/><uri value="http://hl7.org/fhir/concept-properties#parent"/></property>
<concept><code value="f"/><display value="Fever"/><designation><value value="Pyrexia"/></designation>
<concept><code value="p"/><display value="Pebble fever"/></concept></concept>
<concept><code value="g"/><display value="Gravel fever"/>
<property><code value="above"/><valueCode value="p"/></property></concept>
<concept><code value="a"/><display value="Ague"/>
<property><code value="inactive"/><valueBoolean value="true"/></property></concept></CodeSystem>"""

HGNC = {
    "hgnc_complete_set.txt": "hgnc_id\tsymbol\tname\tlocus_group\tstatus\t"
    "alias_symbol\talias_name\tprev_symbol\n"
    'HGNC:1\tPEBL1\tpebble 1, long\tpseudogene\tApproved\t"PB9|GRVL"\t"stone; big|rock, small"\tC9orf9\n',
    "withdrawn.txt": "HGNC_ID\tSTATUS\tWITHDRAWN_SYMBOL\tMERGED_INTO_REPORT(S) (i.e HGNC_ID|SYMBOL|STATUS)\n"
    "HGNC:2\tMerged/Split\tOLD1\tHGNC:1|PEBL1|Approved\n",
}
HGNC_CUSTOM = (
    "HGNC ID\tApproved symbol\tApproved name\tStatus\tLocus type\t"
    "Alias symbols\tAlias names\tPrevious symbols\n"
    'HGNC:1\tPEBL1\tpebble 1, long\tApproved\tpseudogene\tPB9, GRVL\t"stone; big", "rock, small"\tC9orf9\n'
    "HGNC:2\tOLD1~withdrawn\tsymbol withdrawn, see PEBL1\tSymbol Withdrawn\t\t\t\t\n"
)

CELLOSAURUS = """ Description: Cellosaurus: a knowledge resource on cell lines
 Version: 55.0
 ID         Identifier (cell line name)     Once; starts an entry
____________________________________________________________________________
ID   PB-1
AC   CVCL_9001
AS   CVCL_9002
SY   PB1; Pebble, clone 1
OX   NCBI_TaxID=9606; ! Homo sapiens (Human)
HI   CVCL_9000 ! PB
CA   Cancer cell line
//
"""
CELLOSAURUS_OBO = """format-version: 1.2
data-version: 55.0
default-namespace: cellosaurus

[Term]
id: CVCL_9001
name:PB-1
alt_id: CVCL_9002
synonym: "PB1" RELATED []
synonym: "Pebble, clone 1" RELATED []
subset: Cancer_cell_line
xref: NCBI_TaxID:9606 ! Homo sapiens (Human)
relationship: derived_from CVCL_9000 ! PB
"""

RELEASES = {"snomed": SNOMED, "omop": OMOP, "loinc": LOINC, "rxnorm": RXNORM, "hgnc": HGNC}
FILES = {
    "order": ORDER,
    "claml": CLAML,
    "fhir": FHIR,
    "fhir xml": FHIR_XML,
    "hgnc custom": HGNC_CUSTOM,
    "cellosaurus": CELLOSAURUS,
    "cellosaurus obo": CELLOSAURUS_OBO,
}


def unpack(files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder
