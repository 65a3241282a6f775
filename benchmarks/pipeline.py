"""What the model pipeline costs, and how well it recalls tables.

    python -m benchmarks.pipeline FOLDER [--every N]

FOLDER holds `<set>/cases.jsonl` (with `db`, `lang`, `turns` and the gold `sql`) and `databases/`
(`<db>.sqlite`, or `<db>/<table>.csv`). The model is a script on loopback that replies with the gold
query, so this measures cost and never accuracy. It also serves all-MiniLM-L6-v2's embeddings.
"""

import argparse
import json
import sqlite3
import statistics
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import sqlglot
from huggingface_hub import hf_hub_download
from sqlglot import exp
from tokenizers import Tokenizer

import nl2viz_widget as nv
from nl2viz_widget.core import work
from nl2viz_widget.core.turn import Step, Turn
from nl2viz_widget.nl2sql.inquiry import Inquiry
from nl2viz_widget.nl2sql.recall import likeliest_tables
from nl2viz_widget.sources.glossary import Glossary
from nl2viz_widget.sources.opening import open_source
from tests.llm.scripted import ScriptedServer, Stream, plan, verdict

EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
TIMED_QUESTIONS = 100


def english_questions(folder):
    lines = (line for file in sorted(folder.glob("*/cases.jsonl")) for line in file.open("rb"))
    cases = (case for case in map(json.loads, lines) if case["lang"] == "en" and case["sql"])
    return [case for case in cases if len(case["turns"]) == 1]


def join_databases(folder, target):
    """One SQLite file with every table and key. Returns each (database, table)'s new name.

    A name that is taken gets a number, so nothing tells which database a table came from.
    """
    names, taken = {}, Counter()

    def rename(database, table):
        if (database, table.lower()) not in names:
            taken[table.lower()] += 1
            count = taken[table.lower()]
            names[database, table.lower()] = table if count == 1 else f"{table}_{count}"
        return names[database, table.lower()]

    with closing(sqlite3.connect(target, isolation_level=None)) as joined:
        joined.execute("PRAGMA synchronous = OFF")
        for file in sorted(folder.glob("*/*.csv")):
            pd.read_csv(file).to_sql(rename(file.parent.name, file.stem), joined, index=False)
        for file in sorted(folder.glob("*.sqlite")):
            with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as one:
                one.text_factory = lambda raw: raw.decode(errors="replace")
                listed = "SELECT name FROM pragma_table_list WHERE name NOT LIKE 'sqlite%'"
                for (table,) in one.execute(f"{listed} AND type = 'table'").fetchall():
                    copy_table(one, table, joined, lambda name, db=file.stem: rename(db, name))
    return names


def copy_table(source, table, target, rename):
    columns = source.execute("SELECT name, type, pk FROM pragma_table_info(?)", [table]).fetchall()
    parts = [f'"{name}" {kind}' for name, kind, _ in columns]
    if key := [f'"{name}"' for name, _, in_key in columns if in_key]:
        parts.append(f"PRIMARY KEY ({', '.join(key)})")
    keys = source.execute('SELECT "from", "table", "to" FROM pragma_foreign_key_list(?)', [table])
    for own, other, its in keys.fetchall():
        parts.append(
            f'FOREIGN KEY ("{own}") REFERENCES "{rename(other)}"' + f' ("{its}")' * bool(its)
        )
    target.execute("BEGIN")
    target.execute(f'CREATE TABLE "{rename(table)}" ({", ".join(parts)})')
    insert = f'INSERT INTO "{rename(table)}" VALUES ({", ".join("?" * len(columns))})'
    target.executemany(insert, source.execute(f'SELECT * FROM "{table}"'))
    target.execute("COMMIT")


def renamed_gold(case, names):
    """The gold query on the joined catalog, and the tables that it reads."""
    tree, tables = sqlglot.parse_one(case["sql"], "sqlite"), set()
    for node in tree.find_all(exp.Table):
        if name := names.get((case["db"], node.name.lower())):
            node.set("alias", node.args.get("alias") or exp.TableAlias(this=node.this))
            node.set("this", exp.to_identifier(name, quoted=True))
            tables.add(name)
    assert tables, case["sql"]
    return tree.sql("sqlite"), tables


def embedder():
    tokenizer = Tokenizer.from_pretrained(EMBEDDING_MODEL)
    tokenizer.padding = None
    tokenizer = tokenizer.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(
        hf_hub_download(EMBEDDING_MODEL, "onnx/model.onnx"), options
    )

    def embed(text):
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        return model.run(None, inputs)[0][0].mean(axis=0).tolist()

    return lambda texts: [embed(text) for text in texts]


def recalled(source, cases, names):
    """Whether each question's gold tables are all recalled, from its own words alone."""
    for case in cases:
        inquiry = Inquiry(Turn(case["turns"][0], None), Glossary())
        found, _ = work.Job(likeliest_tables(inquiry, Step(), source, [], [])).result()
        yield renamed_gold(case, names)[1] <= set(found)


def cost(server, questions):
    """Medians over the (question, source, gold query) that end in a chart."""
    tokenizer = Tokenizer.from_pretrained(TOKENIZER).compile()
    rows = []
    for question, source, sql in questions:
        said = []

        def reply(body, sql=sql, question=question, said=said):
            fields = json.dumps(body.get("response_format"))
            text = plan(sql, question=question, title=question[:40])
            text = verdict() if "score" in fields else "{}" if "keywords" in fields else text
            said.append(text)
            return Stream([text])

        server.requests.clear()
        server.gate = reply
        started = time.perf_counter()
        try:
            chart = nv.chart(question, source)
        except nv.NL2VizError:
            continue
        seconds = time.perf_counter() - started
        chart.close()
        prompts = map(server.prompt, range(len(server.requests)))
        tokens = [sum(len(tokenizer.encode(t).ids) for t in texts) for texts in (prompts, said)]
        rows.append((len(server.requests), *tokens, 1000 * seconds))
    server.gate = lambda body: None
    medians = (f"{statistics.median(column):,.0f}" for column in zip(*rows, strict=True))
    return " | ".join([f"{len(rows)} of {len(questions)}", *medians])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take each Nth question")
    arguments = parser.parse_args()
    databases = arguments.folder / "databases"
    cases = english_questions(arguments.folder)[:: arguments.every]
    timed = [case for case in cases if (databases / f"{case['db']}.sqlite").exists()]
    timed = timed[:: max(len(timed) // TIMED_QUESTIONS, 1)]

    with tempfile.TemporaryDirectory() as scratch, ScriptedServer() as server:
        joined = Path(scratch) / "joined.sqlite"
        names = join_databases(databases, joined)
        source = open_source(joined)
        nv.configure(model="scripted", base_url=server.url, embedding_model=None, share="schema")
        nv.configure(store=":memory:", glossary=Path(scratch) / "none.json")

        print("| Schema | Drawn | Calls | Tokens in | Tokens out | Our own time, ms |")
        print("|---|---|---|---|---|---|")
        own = [(c["turns"][0], databases / f"{c['db']}.sqlite", c["sql"]) for c in timed]
        print(f"| The question's own database | {cost(server, own)} |")
        wide = [(c["turns"][0], joined, renamed_gold(c, names)[0]) for c in timed]
        print(f"| All {len(source.tables)} tables in one catalog | {cost(server, wide)} |")

        print(f"\n| Search | All gold tables among 15, of {len(cases):,} questions |\n|---|---|")
        print(f"| Lexical | {statistics.mean(recalled(source, cases, names)):.1%} |")
        server.embed = embedder()
        nv.configure(embedding_model=EMBEDDING_MODEL)
        print(f"| Fused with vectors | {statistics.mean(recalled(source, cases, names)):.1%} |")
        source.close()


if __name__ == "__main__":
    main()
