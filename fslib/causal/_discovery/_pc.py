"""The PC algorithm: first in its plain form, and then as the library runs it."""

from collections.abc import Iterable, Sequence
from itertools import combinations, permutations

from fslib._core.types import Matrix
from fslib._core.validation import check_choice, check_number
from fslib.causal._discovery._checks import check_alpha, describe_redundant, warn_if_determined
from fslib.causal._discovery._colliders import Candidate, orient_colliders
from fslib.causal._discovery._knowledge import Knowledge
from fslib.causal._discovery._results import PCResult
from fslib.causal._discovery._skeleton import find_skeleton
from fslib.causal._graph import Edge, line
from fslib.causal._independence._base import PValue
from fslib.causal._independence._choice import independence_test
from fslib.causal._orient import Orienter
from fslib.causal._steps import Name, Step

MAX_VARIABLES = 2000

Neighbours = dict[Name, set[Name]]
Separators = dict[Edge, tuple[Name, ...]]


def pc_skeleton(
    variables: Sequence[Name], p_value: PValue, alpha: float = 0.05
) -> tuple[Neighbours, Separators]:
    """Do step 1 of PC: find the skeleton.

    ``p_value(a, b, S)`` tests whether a and b are independent given the variables in S.

    Two dictionaries are returned. ``neighbours[a]`` is the set of variables that are still joined
    to a. ``separators[a, b]`` is the separating set of a pair that has no edge. Each such pair is
    listed in one order only.
    """
    # Start with every pair joined.
    neighbours = {a: set(variables) - {a} for a in variables}
    separators = {}
    # Try the empty set first, then sets of one variable, then sets of two, and so on.
    for depth in range(len(variables) - 1):
        # Freeze the neighbours, so that the order in which we visit the pairs does not matter.
        frozen = {a: sorted(neighbours[a]) for a in variables}
        # Visit each pair twice, once as (a, b) and once as (b, a).
        for a, b in permutations(variables, 2):
            # Look for a separating set among a's other neighbours, while the edge is still there.
            for S in combinations([c for c in frozen[a] if c != b], depth):
                if b in neighbours[a] and p_value(a, b, S) > alpha:
                    # Nothing can block a direct edge, so a and b have none.
                    neighbours[a].remove(b)
                    neighbours[b].remove(a)
                    separators[a, b] = S
    return neighbours, separators


def pc_colliders(neighbours: Neighbours, separators: Separators) -> set[Edge]:
    """Do step 2 of PC: return the arrows, as (cause, effect), of each v-structure a → c ← b."""
    arrows = set()
    # Look at each pair that is not joined, and at each neighbour c that the two share.
    for (a, b), S in separators.items():
        for c in neighbours[a] & neighbours[b]:
            # The middle of a chain or a fork would have been needed to separate a from b.
            if c not in S:
                arrows.add((a, c))
                arrows.add((b, c))
    return arrows


def meek_rules(neighbours: Neighbours, arrows: set[Edge]) -> set[Edge]:
    """Do step 3 of PC: return ``arrows`` together with all the arrows that follow from them."""
    arrows = set(arrows)

    def undirected(a: Name, b: Name) -> bool:
        return b in neighbours[a] and (a, b) not in arrows and (b, a) not in arrows

    def must_point(a: Name, b: Name) -> bool:
        """Say whether one of the rules turns a – b into a → b."""
        # Rule 1: c → a, and c is not joined to b. Then b → a would make a new v-structure.
        if any((c, a) in arrows and c not in neighbours[b] for c in neighbours[a]):
            return True
        # Rule 2: a → c → b. Then b → a would close a cycle.
        if any((a, c) in arrows and (c, b) in arrows for c in neighbours[a]):
            return True
        # Rule 3: a – c → b and a – d → b, and c is not joined to d. With b → a, only
        # c → a ← d would avoid a cycle, and that would be a new v-structure.
        middles = [c for c in neighbours[a] if undirected(a, c) and (c, b) in arrows]
        return any(d not in neighbours[c] for c, d in combinations(middles, 2))

    # A new arrow can make a rule apply elsewhere, so repeat until no rule applies.
    edges = [(a, b) for a in neighbours for b in sorted(neighbours[a])]
    while True:
        forced = [(a, b) for a, b in edges if undirected(a, b) and must_point(a, b)]
        if not forced:
            return arrows
        arrows.add(forced[0])


def pc(
    data: Matrix,
    *,
    test: str = "auto",
    alpha: float = 0.05,
    max_depth: int | None = None,
    required: Iterable[Edge] = (),
    forbidden: Iterable[Edge] = (),
    tiers: Iterable[Iterable[Name]] = (),
    conflicts: str = "strongest",
) -> PCResult:
    """Find the causal graph of all variables, as far as observation can reveal it.

    1. Join every pair of variables. Then remove the edge a – b if a and b are independent
       (p > alpha) given some neighbours of a or of b. Small sets are tried first.
    2. Draw the v-structure a → c ← b where a and b are not joined, share the neighbour c, and
       were separated by a set without c. The printed steps call it a collider.
    3. Apply Meek's rules, which draw the arrows that avoid new v-structures and cycles.

    To read these steps as short functions, see ``pc_skeleton``, ``pc_colliders`` and
    ``meek_rules`` in `fslib.causal.plain`. This function adds what noisy data needs. Of several
    separating sets it records the one with the largest p-value, it confirms each v-structure
    with one more test, and it settles arrows that contradict each other. The result does not
    depend on the order of the columns (Colombo and Maathuis, 2014).

    The method assumes that there is no cycle, no hidden common cause and no selection on an
    effect, and that variables are independent exactly when they are d-separated (the causal Markov
    condition and faithfulness).

    Parameters
    ----------
    data : DataFrame, array, sparse matrix or IndependenceTest
        A table with one column for each variable, or a prepared test. An `Oracle` is a test
        that reads its answers from a known graph, and so makes no mistakes.
    test : {"auto", "g2", "chi2", "fisher_z", "mixed"}
        The test of independence. "g2" is the conditional G-test, and "auto" chooses a test that
        suits the columns. See `independence_test`.
    alpha : float
        The significance level of each test. A smaller level gives fewer edges.
    max_depth : int, optional
        The largest number of variables that a test is given. By default there is no limit.
    required, forbidden : iterable of (cause, effect)
        Arrows that must appear, and arrows that must not. To forbid an edge altogether, forbid
        both of its directions.
    tiers : iterable of iterables of names
        Groups of variables in order of time. No arrow points to an earlier group.
    conflicts : {"strongest", "undirected"}
        What to do when two v-structures need opposite arrows on one edge. "strongest" believes the
        one whose ends become more dependent given the middle. "undirected" leaves the edge without
        a direction. Where Meek's rules contradict each other, the edge always stays undirected.

    Returns
    -------
    PCResult
        The CPDAG, as a `Graph` that also holds its ``steps``. Its ``untested_edges`` are those
        for which there were too few examples.

    Examples
    --------
    >>> from fslib.causal import Graph, Oracle
    >>> found = pc(Oracle(Graph([("a", "c"), ("b", "c"), ("c", "d")])))
    >>> for step in found.steps:
    ...     print(step)
    Remove a – b: a and b are independent (p = 1).
    Remove a – d: a and d are independent given c (p = 1).
    Remove b – d: b and d are independent given c (p = 1).
    Orient a → c: a and b are separated without c, so c is their common effect (p = 1).
    Orient b → c: b and a are separated without c, so c is their common effect (p = 1).
    Orient c → d: otherwise a → c ← d would be a new collider (Meek's rule 1).
    """
    # Check the input, and prepare the test of independence.
    check_alpha(alpha)
    check_choice("conflicts", conflicts, ("strongest", "undirected"))
    if max_depth is not None:
        check_number("max_depth", max_depth, low=0, integer=True)
    tester = independence_test(data, test=test)
    if len(tester.names) > MAX_VARIABLES:
        raise ValueError(
            f"PC takes up to {MAX_VARIABLES} variables; got {len(tester.names)}. "
            "With more variables, use hiton to find the neighbourhood of one target."
        )
    if redundant := tester._redundant():
        raise ValueError(
            f"Some columns repeat others: {describe_redundant(tester.names, redundant)}. No test "
            "can tell which of them an edge belongs to, so drop the repeats."
        )
    knowledge = Knowledge(tester, required, forbidden, tiers)  # what the caller already knows
    tests_before, skipped_before = tester.n_tests, tester.n_skipped

    # Step 1: find the skeleton. Warn if a variable is an exact function of a separating set.
    skeleton = find_skeleton(tester, alpha, max_depth, knowledge)
    warn_if_determined(tester, skeleton.removals)

    # Step 2: draw the arrows that are already known, and then the v-structures. To orient an edge
    # is to give it a direction. The orienter holds the graph, and the reason for each arrow.
    orienter = _orient_known(tester.names, skeleton.edges, knowledge)
    candidates = _possible_v_structures(orienter, skeleton.separations)
    orient_colliders(orienter, candidates, tester, alpha, conflicts)

    # Step 3: apply Meek's rules until nothing changes.
    orienter.propagate()

    # Collect the arrows, the undirected edges (lines) and the record of all decisions.
    result = PCResult(orienter.arrows(), orienter.lines(), nodes=tester.names)
    result.steps, result.test = (*skeleton.removals, *orienter.steps), tester.kind
    result._untested, result._max_depth = skeleton.untested, max_depth
    result._required = {line(a, b) for a, b in knowledge.required}
    result.n_tests = tester.n_tests - tests_before
    result.n_skipped = tester.n_skipped - skipped_before
    return result


def _orient_known(names: tuple[Name, ...], edges: list[Edge], knowledge: Knowledge) -> Orienter:
    """Draw the arrows that background knowledge settles."""
    orienter = Orienter(names, edges)
    both_ways = [*edges, *((b, a) for a, b in edges)]
    orienter.apply(
        Step("orient", a, b, "knowledge") for a, b in both_ways if (a, b) in knowledge.required
    )
    orienter.apply(
        Step("orient", a, b, "knowledge") for a, b in both_ways if knowledge.forbids(b, a)
    )
    return orienter


def _possible_v_structures(orienter: Orienter, separations: dict[Edge, Step]) -> list[Candidate]:
    """Return the triples that the separating sets suggest are v-structures."""
    candidates = []
    for a, middle, b in orienter.unshielded_triples():
        found = separations.get((a, b))
        if found is not None and middle in found.given:
            continue
        if found is None or middle in orienter.parents[a] | orienter.parents[b]:
            orienter.doubt(a, middle, b)  # no separating set, or knowledge rules the collider out
        else:
            candidates.append(Candidate(a, middle, b, found.given, found.p_value))
    return candidates
