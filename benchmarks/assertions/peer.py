"""medspaCy's ConText on JSON from standard input. It runs as a script, since its pins clash with ours."""

import json
import sys
import time
from importlib import import_module
from typing import Any

# medspaCy's attribute for each kind.
KINDS = {
    "negated": "is_negated",
    "historical": "is_historical",
    "hypothetical": "is_hypothetical",
    "other_person": "is_family",
}


def read(nlp: Any, text: str, spans: list[list[int]], split: bool) -> list[dict[str, bool]]:
    doc = nlp.make_doc(text)
    if split:
        doc = nlp.get_pipe("medspacy_pyrush")(doc)
    else:
        for token in doc:
            token.is_sent_start = token.i == 0
    targets = [doc.char_span(start, end, "FINDING", alignment_mode="expand") for start, end in spans]
    doc.spans["medspacy_spans"] = targets
    nlp.get_pipe("medspacy_context")(doc)
    return [{kind: getattr(span._, name) for kind, name in KINDS.items()} for span in targets]


def main() -> None:
    """Answer `{"split": bool, "rounds": n, "cases": [[text, spans], ...]}` with the labels and best time."""
    job, medspacy = json.load(sys.stdin), import_module("medspacy")
    import_module("loguru").logger.remove()  # Its sentence splitter logs every token.
    nlp = medspacy.load(medspacy_enable=["medspacy_tokenizer", "medspacy_pyrush"])
    nlp.add_pipe("medspacy_context", config={"input_span_type": "group"})
    times = []
    for _ in range(job["rounds"]):
        started = time.process_time()
        labels = [label for text, spans in job["cases"] for label in read(nlp, text, spans, job["split"])]
        times.append(time.process_time() - started)
    print(json.dumps({"version": medspacy.__version__, "seconds": min(times), "labels": labels}))


if __name__ == "__main__":
    main()
