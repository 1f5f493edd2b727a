"""Plans some openings afresh with HiGHS, and proves the result best where time allows.

Few of a network's arcs matter. The relaxation is solved on the short ones, and its prices call in
the others until none would help. Those prices then say which arcs a better whole plan could use.
"""

import time
from collections.abc import Iterator

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from dispatch.pool.planning.solver.day import EPSILON, Floats, Ints, Mask, Plan
from dispatch.pool.planning.solver.network import ENDS, Network

_ARCS_PER_JOB = 6


class Exact:
    """No job may have part of its crew outside these pools."""

    def __init__(self, plan: Plan, pools: list[list[int]], jobs: Ints, until: float) -> None:
        self._plan, self._until = plan, until
        self._network = Network(plan, pools, jobs)
        self._best = self._network.value({v: plan.routes[v] for pool in pools for v in pool})
        self.is_proved = False

    def improvements(self) -> Iterator[None]:
        network = self._network
        # Whatever else is left out, these keep the present plan possible.
        kept = np.ones(len(network.cost), bool)
        kept[: len(network.pool)] = network.in_use()
        if (relaxed := self._relax(kept)) is None:
            return
        bound, flow, reduced = relaxed
        if np.allclose(flow, np.rint(flow), rtol=0, atol=1e-6) and self._take(flow):
            yield
        self.is_proved = self._best - bound <= EPSILON
        width = 2 * len(network.wanted)
        while not self.is_proved and self._left_s():
            promising = reduced < self._best - bound
            limit = np.sort(reduced)[min(width, len(reduced) - 1)]
            chosen = kept | (flow > 0) | (promising & (reduced <= limit))
            found = milp(
                network.cost[chosen],
                integrality=np.ones(chosen.sum()),
                bounds=Bounds(0, network.most[chosen]),
                constraints=LinearConstraint(
                    network.matrix[:, chosen], network.wanted, network.wanted
                ),
                options={"time_limit": self._left_s(), "mip_rel_gap": 0},
            )
            if found.x is not None and self._take(_spread(found.x, chosen)):
                yield
            if not found.success:
                return
            self.is_proved = not (~chosen & (reduced < self._best - bound - EPSILON)).any()
            width *= 3

    def _relax(self, kept: Mask) -> tuple[float, Floats, Floats] | None:
        """A bound on any plan's value, the flow that reaches it, and what each column adds."""
        network, day = self._network, self._plan.day
        arcs, chosen = len(network.pool), kept.copy()
        chosen[:arcs] |= (network.tail == ENDS) | (network.head == ENDS)
        links = np.flatnonzero(~chosen)
        wait = day.start[network.head[links]] - day.end[network.tail[links]]
        for measure in (wait, network.cost[links]):
            chosen[self._foremost(links, measure, _ARCS_PER_JOB // 2)] = True
        while self._left_s():
            found = linprog(
                network.cost[chosen],
                A_eq=network.matrix[:, chosen],
                b_eq=network.wanted,
                method="highs-ds",
                options={"time_limit": self._left_s(), "presolve": False},
            )
            if not found.success or found.x is None or found.fun is None:
                break
            reduced = network.cost - network.matrix.T @ found.eqlin.marginals
            helpful = np.flatnonzero(~chosen & (reduced < -EPSILON / 10))
            if not len(helpful):
                return found.fun, _spread(found.x, chosen), reduced
            chosen[self._foremost(helpful, reduced[helpful], _ARCS_PER_JOB)] = True
        return None

    def _foremost(self, arcs: Ints, measure: Floats, count: int) -> Ints:
        """Of these arcs, the `count` least out of each job of each pool, and into it."""
        network, found = self._network, []
        for job in (network.tail, network.head):
            node = network.pool[arcs] * len(self._plan.served) + job[arcs]
            order = np.lexsort((measure, node))
            rank = np.arange(len(order)) - np.searchsorted(node[order], node[order])
            found.append(arcs[order[rank < count]])
        return np.concatenate(found)

    def _take(self, flow: Floats) -> bool:
        routes = self._network.routes(flow)
        value = self._network.value(routes)
        if value > self._best - EPSILON or not self._plan.adopt(routes):
            return False
        self._best = value
        return True

    def _left_s(self) -> float:
        return max(0, self._until - time.monotonic())


def _spread(values: Floats, chosen: Mask) -> Floats:
    flow = np.zeros(len(chosen))
    flow[chosen] = values
    return flow
