"""Queries over the table `sentences`, beside DuckDB on the same files."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from . import process, report
from .bench import Bench

QUERIES = {
    "`ILIKE`": "SELECT count(*) FROM sentences WHERE text ILIKE '%earthquake%'",
    "A regular expression": (
        r"SELECT count(*) FROM sentences WHERE regexp_like(text, '\$[0-9.]+ million')"
    ),
    "A join with an aggregate": (
        "SELECT split, count(*) AS rows, sum(length(sentences.text)) AS letters "
        "FROM sentences JOIN articles USING (article_id) GROUP BY split ORDER BY split"
    ),
    "The 10 most repeated": (
        "SELECT text, count(*) AS times FROM sentences "
        "GROUP BY text ORDER BY times DESC, text LIMIT 10"
    ),
    "`row_number()` by article": (
        "SELECT sum(position) FROM (SELECT position, row_number() OVER "
        "(PARTITION BY article_id ORDER BY length(text) DESC, position) AS place "
        "FROM sentences) WHERE place = 1"
    ),
}


def sql(bench: Bench) -> None:
    with TemporaryDirectory() as store:
        command = [str(bench.binary), "--store", store, "--threads", str(bench.threads)]
        ingest = ["run", "ingest", "--data", str(bench.data), "--systems", "aosumm"]
        process.run_command([*command, *ingest])
        duck = duckdb.connect(config={"threads": bench.threads})
        # DuckDB's name for a search. Its `~` matches whole texts, which takes twice as long.
        duck.execute("CREATE MACRO regexp_like(text, pattern) AS regexp_matches(text, pattern)")
        for table in ("articles", "sentences"):
            files = [str(file) for file in sorted(Path(store).rglob(f"{table}/*.parquet"))]
            duck.read_parquet(files).create_view(table)
        rows, ratios = [], []
        for name, query in QUERIES.items():
            ask = [*command, "sql", query, "--format", "json"]
            answer = [tuple(row.values()) for row in json.loads(subprocess.check_output(ask))]
            if answer != duck.sql(query).fetchall():
                raise SystemExit(f"error: DuckDB gives another answer to {query}")
            passes = range(bench.repeats)
            ours = statistics.median(process.run_command(ask, True).cpu_seconds for _ in passes)
            peer = statistics.median(_cpu_seconds(duck, query) for _ in passes)
            ratios.append(ours / peer)
            rows.append([name, f"{ours:.2f}", f"{peer:.2f}", f"{ours / peer:.2f}×"])
        [(count,)] = duck.sql("SELECT count(*) FROM sentences").fetchall()
    note = (
        f"CPU seconds, on {count:,} sentences. Ours is the whole process, which checks each file's "
        "digest; DuckDB is already running. The answers are equal."
    )
    report.table("SQL", ["Query", "Ours", "DuckDB", "Ratio"], rows, note)
    mean = statistics.geometric_mean(ratios)
    bench.targets.at_most("SQL, geometric mean", "DuckDB's CPU time", mean, 1.5)


def _cpu_seconds(duck: duckdb.DuckDBPyConnection, query: str) -> float:
    start = time.process_time()
    duck.sql(query).fetchall()
    return time.process_time() - start
