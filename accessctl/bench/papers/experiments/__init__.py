"""The experiments, as data: one module for each database."""

from accessctl.bench.papers.experiments import ar, few_templates, folder, orl, yale_b
from accessctl.bench.papers.protocol import Experiment
from accessctl.errors import NotFoundError

EXPERIMENTS = {
    each.name: each for module in (yale_b, ar, orl, few_templates, folder) for each in module.EXPERIMENTS
}


def experiment_named(name: str) -> Experiment:
    try:
        return EXPERIMENTS[name.lower().replace("_", "-")]
    except KeyError:
        raise NotFoundError(
            f"There is no experiment {name!r}. There are: {', '.join(EXPERIMENTS)}."
        ) from None
