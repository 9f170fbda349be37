from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pondera.views.layout import Size, around_stored, layered
from pondera.views.layout.layers import levels, with_waypoints
from pondera.views.layout.order import crossings, ordered
from pondera.views.layout.plan import split

BOX = Size(80, 30)


@st.composite
def graphs(draw):
    count = draw(st.integers(1, 16))
    size = st.builds(Size, st.integers(56, 220), st.integers(35, 180))
    pairs = list(combinations(draw(st.permutations(range(count))), 2))
    links = draw(st.lists(st.sampled_from(pairs), unique=True, max_size=40)) if pairs else []
    return draw(st.lists(size, min_size=count, max_size=count)), links


def inside(point, centre, half):
    return abs((point - centre).real) < half.real and abs((point - centre).imag) < half.imag


def overlaps(layout, sizes):
    at = layout.centres
    return [
        (a, b)
        for a, b in combinations(at, 2)
        if inside(at[a], at[b], sizes[a].half + sizes[b].half)
    ]


def hidden(layout, sizes):
    """The links that pass behind a node other than their ends, with that node."""
    return {
        (link, node)
        for link, route in layout.routes.items()
        for point in [split(curve, step / 20)[0][-1] for curve in route for step in range(21)]
        for node, centre in layout.centres.items()
        if node not in link and inside(point, centre, sizes[node].half)
    }


@settings(deadline=None, derandomize=True, max_examples=60)
@given(graphs(), st.sampled_from(["down", "right"]))
def test_boxes_are_apart_and_links_go_forward_and_round_them(graph, direction):
    sizes, links = graph
    layout = layered(sizes, links, direction)
    assert sorted(layout.centres) == list(range(len(sizes)))
    assert set(layout.routes) == set(links)
    assert not overlaps(layout, sizes)
    assert not hidden(layout, sizes)
    for (source, target), route in layout.routes.items():
        step = layout.centres[target] - layout.centres[source]
        assert (step.imag if direction == "down" else step.real) > 0
        assert inside(route[0][0], layout.centres[source], sizes[source].half)
        assert inside(route[-1][-1], layout.centres[target], sizes[target].half)
        assert all(abs(a[-1] - b[0]) < 1e-6 for a, b in pairwise(route))
    assert layout == layered(sizes, links, direction)


def test_a_shuffled_tree_has_no_crossing():
    name = [node * 37 % 63 for node in range(63)]
    links = [(name[(child - 1) // 2], name[child]) for child in range(1, 63)]
    graph = with_waypoints(levels(63, links), links)
    assert crossings(graph, ordered(graph)) == 0


def test_only_the_unavoidable_crossing_is_left():
    links = [(0, 3), (0, 4), (1, 3), (1, 4), (2, 4), (2, 5)]
    graph = with_waypoints(levels(6, links), links)
    assert crossings(graph, [[2, 0, 1], [3, 4, 5]]) == 7
    assert crossings(graph, ordered(graph)) == 1


def test_a_lone_cause_sits_just_above_its_effect():
    assert levels(5, [(0, 1), (1, 2), (2, 3), (4, 3)]) == [0, 1, 2, 3, 2]


def test_a_chain_deeper_than_the_stack_is_one_straight_line():
    layout = layered([BOX] * 3000, list(pairwise(range(3000))))
    assert len({round(centre.real, 3) for centre in layout.centres.values()}) == 1


def test_waypoints_grow_linearly_where_long_links_would_need_a_square():
    count = 2000
    links = [*pairwise(range(count)), *((at, count - 1 - at) for at in range(count // 2 - 1))]
    assert len(with_waypoints(levels(count, links), links).level) < 25 * count


def test_unconnected_nodes_fill_a_page_and_not_a_line():
    low, high = layered([BOX] * 400, []).bounds([BOX] * 400)
    assert 1 < (high - low).real / (high - low).imag < 3


def test_a_wide_graph_turns_sideways():
    layout = layered([BOX] * 21, [(0, child) for child in range(1, 21)])
    assert all(layout.centres[child].real > layout.centres[0].real for child in range(1, 21))


def test_roomy_stored_positions_are_kept_exactly():
    stored = {0: 100 + 100j, 1: 400 + 120j, 2: 250 + 300j}
    assert around_stored([BOX] * 3, [(0, 2)], stored).centres == stored


def test_crowded_positions_are_stretched_and_keep_their_rows():
    at = around_stored([BOX] * 3, [], {0: 0j, 1: 60 + 0j, 2: 60 + 200j}).centres
    assert at[0].imag == at[1].imag == at[2].imag - 200
    assert at[1].real == at[2].real >= at[0].real + BOX.width


def test_a_new_node_goes_below_its_parent():
    at = around_stored([BOX] * 3, [(1, 2)], {0: 0j, 1: 300 + 0j}).centres
    assert (at[2].real, at[1]) == (300, 300)
    assert 30 < at[2].imag < 120


def test_a_link_bows_round_a_node_in_its_way():
    layout = around_stored([BOX] * 3, [(0, 2)], {0: 0j, 1: 200 + 0j, 2: 400 + 0j})
    assert not hidden(layout, [BOX] * 3)


@pytest.mark.parametrize("stored", [{}, {0: 0j, 1: 0j}])
def test_positions_that_say_nothing_give_the_automatic_layout(stored):
    assert around_stored([BOX] * 2, [(0, 1)], stored) == layered([BOX] * 2, [(0, 1)])


@settings(deadline=None, derandomize=True)
@given(graphs(), st.data(), st.sampled_from([1e-300, 0.01, 1, 30, 1e300]))
def test_boxes_are_apart_whatever_positions_were_stored(graph, data, unit):
    sizes, links = graph
    spot = st.builds(complex, st.integers(-9, 9), st.integers(-9, 9))
    stored = data.draw(st.dictionaries(st.integers(0, len(sizes) - 1), spot))
    layout = around_stored(sizes, links, {node: unit * at for node, at in stored.items()})
    assert sorted(layout.centres) == list(range(len(sizes)))
    assert not overlaps(layout, sizes)
