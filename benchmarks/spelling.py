"""How often a correction is right, beside symspellpy with the same words and counts.

The words are those of two manuals, with each right answer added once.
Orbweb's costs were tuned on the odd lines of the misspellings. The even lines are held out.
"""

from statistics import mean

from symspellpy import SymSpell, Verbosity

from benchmarks.harness.indexes import orbweb
from benchmarks.harness.manuals import RECORDS_URL, manual_records
from benchmarks.harness.report import print_table
from benchmarks.harness.work import outside_data, scratch
from frontend import SearchEngine
from index_builder.records import Page, encode_page


def run() -> None:
    lines = (outside_data() / "misspellings.tsv").read_text(encoding="utf-8").splitlines()
    pairs = [line.lower().split("\t") for line in lines]
    with scratch() as folder:
        answers = Page(url=f"{RECORDS_URL}answers", text=" ".join(sorted({right for _, right in pairs})))
        (folder / "answers.jsonl").write_bytes(encode_page(answers))
        orbweb("index", manual_records("postgresql"), manual_records("python"), "answers.jsonl", cwd=folder)
        engine = SearchEngine.open(folder / "output")
        ours = [engine.search(wrong).suggestion == right for wrong, right in pairs]
        counts = {entry.word: sum(use.count for use in entry.pages) for entry in engine.words(noise=True)}
    scores = {"Orbweb": ours}
    for edits in (2, 3):
        peer = SymSpell(edits)
        for word, count in counts.items():
            peer.create_dictionary_entry(word, count)
        found = (peer.lookup(wrong, Verbosity.TOP, include_unknown=True)[0].term for wrong, _ in pairs)
        scores[f"symspellpy, {edits} edits"] = [
            term == right for term, (_, right) in zip(found, pairs, strict=True)
        ]
    rows = ([name, f"{mean(right[1::2]):.3f}", f"{mean(right):.3f}"] for name, right in scores.items())
    print_table("Corrections right", ["Speller", "Held-out half", "All"], rows)
