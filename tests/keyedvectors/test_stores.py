"""Vector stores find the answers that the vectors give."""

import re
from pathlib import Path

import numpy as np
import pytest

from gensim_hyperbolic import PoincareKeyedVectors

MANUAL = (Path(__file__).parents[2] / "docs" / "storage.md").read_text("utf-8")


@pytest.mark.usefixtures("postgres")
def test_the_manual_s_settings_keep_the_answers_under_a_where_and_a_join(mammal_model):
    kv = mammal_model.kv
    recipe = re.search(r"```python\n(import psycopg.*?)database\.close\(\)", MANUAL, re.DOTALL)[1]
    names = {"kv": kv}
    exec(recipe, names)
    allowed = kv.index_to_key[::20]  # a plain scan of 300 rows passes about 15 of them

    def recall(database, source):
        query = f"SELECT key FROM {source} ORDER BY direction <-> %s LIMIT 300"
        plan = database.execute(f"EXPLAIN {query}", [kv.query_vector("dog.n.01")]).fetchall()
        assert "nodes_direction_idx" in str(plan)
        shares = []
        for key in kv.index_to_key[7::40]:
            candidates = [row[0] for row in database.execute(query, [kv.query_vector(key)])]
            served = kv.most_related(key, topn=20, among=candidates)
            shares.append(len(dict(served).keys() & dict(kv.most_related(key, topn=20, among=allowed))) / 20)
        return np.mean(shares)

    with names["database"] as database:
        database.execute("UPDATE stock SET amount = (key = ANY(%s))::integer", [allowed])
        database.execute("ALTER TABLE nodes ADD wanted boolean")
        database.execute("UPDATE nodes SET wanted = true WHERE key = ANY(%s)", [allowed])
        database.execute("SET enable_sort = off")  # so small a table would be sorted exactly
        sources = ["nodes WHERE wanted", "nodes JOIN stock USING (key) WHERE amount > 0"]
        assert min(recall(database, source) for source in sources) >= 0.97
        database.execute("RESET hnsw.iterative_scan")
        assert max(recall(database, source) for source in sources) < 0.9


def fan(count, angle_step):
    """Return vectors with so many points at a radius of 29, whose directions differ by this step."""
    angles = 1 + angle_step * np.arange(count)
    kv = PoincareKeyedVectors(2)
    kv.add_vectors(range(count), np.tanh(14.5) * np.column_stack([np.cos(angles), np.sin(angles)]))
    return kv


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("measure", ["relatedness", "distance"])
def test_rows_are_refused_only_if_a_query_could_not_fetch_all_that_look_alike(measure):
    with pytest.raises(ValueError, match="cannot tell the directions of 400 points apart"):
        fan(400, 1e-12).store_vectors(measure=measure)
    for count, angle_step in [(400, 1e-6), (400, 0), (200, 1e-12)]:
        rows, _ = fan(count, angle_step).store_vectors(measure=measure)
        assert len(rows) == count
    assert fan(1, 0).store_vectors([], measure=measure)[0].shape == (0, 2)
