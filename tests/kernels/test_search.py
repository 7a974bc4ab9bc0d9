import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gensim_hyperbolic.core import search
from gensim_hyperbolic.core.adjacency import Adjacency
from gensim_hyperbolic.core.matching import PointSets, weight_matrix
from gensim_hyperbolic.core.search import Index
from gensim_hyperbolic.core.spaces import BALL, SPACES
from gensim_hyperbolic.keyedvectors.related import related_scores

from .. import reference

sizes = st.integers(1, 13)
spaces = st.sampled_from(list(SPACES.values()))
dtypes = st.sampled_from([np.float32, np.float64])


@given(seed=reference.seeds, size=sizes, dtype=dtypes, space=spaces)
def test_distances(kernels, seed, size, dtype, space):
    vectors = (reference.ball_points(seed, 20, size) * (9 if space.is_flat else 1)).astype(dtype)
    for points in (vectors[:1], vectors[::-1]):
        expected = reference.distances(points, vectors, space.is_flat)
        np.testing.assert_allclose(space.distances(points, vectors), expected, rtol=1e-7, atol=1e-7)
    np.testing.assert_allclose(
        space.conformal_factors(vectors),
        1 if space.is_flat else 1 / (1 - (vectors.astype(float) ** 2).sum(1)),
        rtol=1e-9,
    )


def test_distances_keep_their_digits_at_the_rim(kernels):
    inner, outer = 1 - 2.0**-40, 1 - 2.0**-44
    assert BALL.distances([[inner, 0]], [[outer, 0]])[0] == pytest.approx(np.log(16), rel=1e-9)


@given(
    seed=reference.seeds,
    size=sizes,
    dtype=dtypes,
    space=spaces,
    count=st.integers(0, 40),
    side=st.integers(-1, 1),
)
def test_nearest(kernels, seed, size, dtype, space, count, side):
    vectors = reference.ball_points(seed, 30, size).astype(dtype)
    away, norms = reference.distances(vectors[3], vectors, space.is_flat), np.linalg.norm(vectors.astype(float), axis=1)
    allowed = [row for row in np.argsort(away) if row != 3 and (not side or side * (norms[row] - norms[3]) > 0)]
    rows, found = search.nearest(space, vectors[3], vectors, count, 3, side)
    assert rows.tolist() == (allowed + [-1] * count)[:count]
    np.testing.assert_allclose(found[rows >= 0], away[rows[rows >= 0]], atol=1e-7)


@given(seed=reference.seeds, size=sizes, space=spaces, count=st.integers(1, 9), workers=st.integers(1, 3))
def test_the_index_finds_what_a_scan_finds(kernels, seed, size, space, count, workers):
    vectors = reference.ball_points(seed, 400, size, widest=20)
    vectors[50:60] = vectors[40:50]
    rows, found = Index(vectors, space).nearest(vectors[:80], np.arange(80), count, workers)
    scans = [search.nearest(space, vectors[row], vectors, count, row) for row in range(80)]
    assert np.array_equal(rows, [scan[0] for scan in scans])
    np.testing.assert_allclose(found, [scan[1] for scan in scans], rtol=1e-6)


def test_a_narrowed_search_reads_only_so_many_points_to_either_side(kernels):
    vectors = np.column_stack([np.arange(1000) * 1e-6, np.random.default_rng(0).normal(size=1000)])
    index, skip = Index(vectors, SPACES["euclidean"]), np.full(50, -1)
    rows, _ = index.nearest(vectors[[500] * 50], skip, 5, 1, widest=128)
    assert (
        rows[0].tolist() == (372 + np.argsort(reference.distances(vectors[500], vectors[372:628], True))[:5]).tolist()
    )


@given(seed=reference.seeds, size=sizes, space=spaces)
def test_count_nearer_counts_ties(kernels, seed, size, space):
    vectors, random = reference.ball_points(seed, 200, size, widest=12), np.random.default_rng(seed)
    vectors[100:130] = vectors[:30]
    is_target, is_known = (random.random((2, 200, 200)) < 0.02) & ~np.eye(200, dtype=bool)
    targets, known = (Adjacency.from_pairs(200, *np.nonzero(matrix)) for matrix in (is_target, is_known))
    nodes = np.flatnonzero(targets.lengths)
    expected = []
    for node in nodes:
        away = reference.distances(vectors[node], vectors, space.is_flat)
        others = np.delete(away, [node, *targets[node], *known[node]])
        expected += [np.sum(others <= distance) for distance in np.sort(away[targets[node]])]
    assert Index(vectors, space).count_nearer(nodes, targets, known, 2).tolist() == expected


@pytest.mark.parametrize("value", [1.0, 2.0, np.nan, np.inf])
def test_points_outside_the_ball_are_refused(kernels, value):
    vectors = np.zeros((5, 3))
    vectors[2, 1] = value
    for scan in (BALL.distances, lambda point, rows: search.nearest(BALL, point[0], rows, 2)):
        with pytest.raises(ValueError, match="row 2"):
            scan(vectors[:1], vectors)
        with pytest.raises(ValueError, match="query"):
            scan(vectors[2:3], vectors[:2])


@given(size=sizes, row=st.integers(1, 39), column=st.integers(0, 12), value=st.sampled_from([1.0, np.nan, np.inf]))
def test_a_scan_passes_over_no_point_outside_the_ball(kernels, size, row, column, value):
    vectors = np.zeros((40, size))
    vectors[1:, 0] = 0.5
    vectors[row, column % size] = value
    with pytest.raises(ValueError, match=rf"row {row}\b"):
        search.nearest(BALL, vectors[0], vectors, 1)


@pytest.mark.parametrize("points", [np.zeros((1, 2)), np.zeros((2, 3)), np.zeros((0, 3)), np.zeros(3), [["a"] * 3]])
def test_wrong_shapes_never_reach_a_kernel(points):
    with pytest.raises(ValueError, match=r"expected|cannot pair"):
        BALL.distances(points, np.zeros((5, 3)))


measures = st.sampled_from(["relatedness", "shared_depth"])


def clustered(seed, size):
    """Points in nested cones, as a hierarchy's are, so that searches have much to pass."""
    random, vectors = np.random.default_rng(seed), reference.ball_points(seed, 300, size, widest=14)
    directions, apertures = reference.polar(vectors)
    for row in range(10, 300):
        above = random.integers(row)
        directions[row] = directions[above] + apertures[above] * directions[row] * (size > 1)
    return reference.from_polar(directions, apertures)


@given(seed=reference.seeds, size=sizes, space=spaces, measure=measures, count=st.integers(1, 12))
def test_related_scores_and_searches(kernels, seed, size, space, measure, count):
    vectors = clustered(seed, size)
    expected = np.array([reference.related(point, vectors, measure, space.is_flat) for point in vectors[:60]])
    np.testing.assert_allclose(related_scores(space, vectors[:60], vectors, measure).T, expected, atol=1e-5)
    np.fill_diagonal(expected, -1)
    best = -np.sort(-expected)[:, :count]
    scans = zip(
        *(search.nearest(space, vectors[row], vectors, count, row, 0, measure) for row in range(60)), strict=True
    )
    for rows, found in (scans, Index(vectors, space).nearest(vectors[:60], np.arange(60), count, 2, measure=measure)):
        np.testing.assert_allclose(found, best, atol=1e-5)
        np.testing.assert_allclose(np.take_along_axis(expected, np.array(rows), axis=1), best, atol=1e-5)


@given(seed=reference.seeds, size=sizes, space=spaces, count=st.integers(1, 20))
def test_best_matches(kernels, seed, size, space, count):
    vectors, random = clustered(seed, size), np.random.default_rng(seed)
    sets = [{row: random.random() for row in random.integers(300, size=length)} for length in (1, 7, 0, 30)]
    points, shares = vectors[:count], random.dirichlet(np.ones(count))
    depths = np.array([reference.related(point, vectors, "shared_depth", space.is_flat) for point in points]) + 0.1
    radii = reference.distances(0 * points[0], vectors, space.is_flat) + 0.1
    found = np.transpose(PointSets(weight_matrix(sets, 300), vectors, space).mean_covers(points, shares))
    assert found[2, 1] == 0
    for one, means in zip(sets, found, strict=True):
        if rows := list(one):
            of_set = np.average(depths[:, rows].max(0) / radii[rows], weights=list(one.values()))
            np.testing.assert_allclose(means, [shares @ (depths[:, rows].max(1) / radii[:count]), of_set], atol=1e-4)
