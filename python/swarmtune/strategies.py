"""Stands for `kernel_tuner.strategies`: each of its modules is its name here."""

OWN = {"brute_force": "exhaustive", "random_sample": "random"} | {
    name: name for name in ("exhaustive", "random", "swarm", "pso", "sso", "predict")
}
REPLACED = (
    *("adaptive_tabu_greywolf", "basinhopping", "bayes_opt", "diff_evo", "dual_annealing"),
    *("firefly_algorithm", "genetic_algorithm", "greedy_ils", "greedy_mls", "hybrid_vndx", "minimize", "mls"),
    *("nsga2", "nsga3", "ordered_greedy_mls", "pyatf_strategies", "simulated_annealing", "skopt"),
)


def __getattr__(name: str) -> str:
    if name in OWN or name in REPLACED:
        return name
    raise AttributeError(f"there is no strategy {name!r}")
