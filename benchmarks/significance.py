"""How often each test of dependence rejects at the 5% level, on tables of 30 rows and 6 columns.

    python -m benchmarks.significance

A noise table is standard normal. A one-factor table adds to every column the same normal column.
"""

import numpy as np

from netinfer import NetHSIC, dependence_test

_TABLES = 1000


def rejections(seed: int, factor_weight: float, kernel: str) -> dict[str, bool]:
    random = np.random.default_rng(seed)
    table = random.standard_normal((30, 6)) + factor_weight * random.standard_normal((30, 1))
    model = NetHSIC(node_kernel=kernel).fit(table)
    held_out = dependence_test(model, table, random_state=random)
    circular = dependence_test(model, table, network=model.network_, random_state=random)
    chosen = NetHSIC("significance", node_kernel=kernel, random_state=random).fit(table)
    return {
        "`dependence_test`": held_out.pvalue <= 0.05,
        '`n_edges="significance"`': len(chosen.network_.edges) > 0,
        "the paper's test of the fitted network": circular.pvalue <= 0.05,
    }


def main() -> None:
    cases = [(kernel, weight) for kernel in ("auto", "degree") for weight in (0, 1)]
    columns = [
        [rejections(seed, weight, kernel) for seed in range(_TABLES)] for kernel, weight in cases
    ]
    print("| test | auto, noise | one factor | degree, noise | one factor |\n|---|--:|--:|--:|--:|")
    for test in columns[0][0]:
        rates = (np.mean([run[test] for run in runs]) for runs in columns)
        print(f"| {test} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")


if __name__ == "__main__":
    main()
