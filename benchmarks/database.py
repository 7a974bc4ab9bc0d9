"""Measures the nouns in PostgreSQL with pgvector, under a WHERE and under a join.

Needs the packages psycopg and pgvector, and a server that PGHOST and the like name. Its tables are temporary.
"""

import numpy as np
import psycopg
from common import parser, print_header, print_row, verdict
from pgvector.psycopg import register_vector

from gensim_hyperbolic import PoincareKeyedVectors, PoincareModel, wordnet

QUERIES = 100
SHARES = (0.2, 0.05, 0.02)  # of the rows that pass the filter
MIN_RECALL = 0.97
FILTERS = {"`WHERE`": "nodes WHERE nodes.lot < {}", "Join": "nodes JOIN stock USING (key) WHERE stock.lot < {}"}


def fill(database: psycopg.Connection, kv: PoincareKeyedVectors, lots: list[float]) -> None:
    directions, _ = kv.store_vectors()
    database.execute("CREATE EXTENSION IF NOT EXISTS vector")
    register_vector(database)
    database.execute("SET temp_buffers = '256MB'")
    database.execute("SET maintenance_work_mem = '256MB'")
    database.execute("CREATE TEMP TABLE nodes (key text PRIMARY KEY, lot float8, direction vector(10))")
    rows = zip(kv.index_to_key, lots, directions, strict=True)
    database.cursor().executemany("INSERT INTO nodes VALUES (%s, %s, %s)", rows)
    database.execute("CREATE TEMP TABLE stock (key text PRIMARY KEY, lot float8)")
    database.execute("INSERT INTO stock SELECT key, lot FROM nodes")
    database.execute("CREATE INDEX ON nodes USING hnsw (direction vector_l2_ops) WITH (ef_construction = 200)")
    database.execute("ANALYZE nodes, stock")
    database.execute("SET hnsw.ef_search = 300")
    database.execute("SET enable_sort = off")  # or the planner may sort the rows exactly, and the index goes untested


def recall(database: psycopg.Connection, kv: PoincareKeyedVectors, source: str, exact: dict[str, set[str]]) -> float:
    """Return the share of the true ten answers that remain when only the fetched rows are ranked."""
    shares = []
    for key, answers in exact.items():
        rows = database.execute(f"SELECT key FROM {source} ORDER BY direction <-> %s LIMIT 300", [kv.query_vector(key)])
        served = {answer for answer, _ in kv.most_related(key, among=[row[0] for row in rows])}
        shares.append(len(served & answers) / len(answers))
    return float(np.mean(shares))


def main() -> None:
    parser(__doc__).parse_args()
    kv = PoincareModel(wordnet.relations(), size=10).train().kv
    random = np.random.default_rng(0)
    lots = random.random(len(kv)).tolist()
    queries = random.choice(kv.index_to_key, QUERIES, replace=False).tolist()
    with psycopg.connect(autocommit=True) as database:
        fill(database, kv, lots)
        print_header("Filter", "Rows that pass", "Recall of ten", "With `iterative_scan`", "")
        for share in SHARES:
            allowed = [key for key, lot in zip(kv.index_to_key, lots, strict=True) if lot < share]
            exact = {key: {answer for answer, _ in kv.most_related(key, among=allowed)} for key in queries}
            for name, source in FILTERS.items():
                database.execute("SET hnsw.iterative_scan = off")
                plain = recall(database, kv, source.format(share), exact)
                database.execute("SET hnsw.iterative_scan = relaxed_order")
                iterative = recall(database, kv, source.format(share), exact)
                print_row(name, f"{share:.0%}", f"{plain:.3f}", f"{iterative:.3f}", verdict(iterative >= MIN_RECALL))


if __name__ == "__main__":
    main()
