"""The search itself."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from uwdash.errors import InputError
from uwdash.progress import Progress, silent
from uwdash.scoring import compare, pool
from uwdash.scoring.uncertainty import Interval
from uwdash.trackers.core.registry import get_tracker
from uwdash.tuning.config import TuneConfig, TuningVideo
from uwdash.tuning.result import Scores, Stretch, Trial, TuneResult
from uwdash.tuning.split import split
from uwdash.tuning.verdict import verdict

if TYPE_CHECKING:
    from optuna import Study
    from optuna.distributions import BaseDistribution

    from uwdash.scoring.result import ScoreResult
    from uwdash.tuning.trials import Bench

LEAST_TRIALS_FOR_IMPORTANCE = 15


def tune(
    videos: Sequence[TuningVideo], config: TuneConfig, progress: Progress = silent
) -> TuneResult:
    """Search on some of the footage, then score the winner and the defaults on the rest, once."""
    # Optuna and Numba load here, so that a form can import the config at no cost.
    from uwdash.tuning.space import search_space
    from uwdash.tuning.trials import Bench

    budget = Budget(config, progress)
    tracker = get_tracker(config.tracker)
    defaults = tracker.parameters.checked(**config.parameters)
    space = search_space(tracker.parameters, config.parameters)
    if not space:
        raise InputError(f"{tracker.title} has no parameter left to tune: all are fixed.")
    sides = split(videos, config.seed)
    least = getattr(space.get("min_confidence"), "low", defaults.min_confidence)
    searched = [Bench(part, config, least, budget.alive) for part in sides.search]

    def value(parameters: Mapping[str, Any]) -> float:
        return float(_metrics([bench.score(parameters) for bench in searched])[config.objective])

    start = {name: getattr(defaults, name) for name in space}
    study, trials = _search(value, space, start, budget)
    best = max(trials, key=lambda trial: -np.inf if trial.value is None else trial.value).parameters

    held = [Bench(part, config, least, budget.alive) for part in sides.held_out]
    search, _ = _side_by_side(searched, best, config)
    held_out, gain = _side_by_side(held, best, config)
    helped, words = verdict(config.objective, search, held_out, gain)
    progress(1.0)
    return TuneResult(
        config=config,
        best_parameters=config.parameters | best,
        held_out=held_out,
        search=search,
        split=sides.kind,
        shared_animals=sides.shared_animals,
        split_note=sides.note,
        helped=helped,
        verdict=words,
        importances=_importances(study, trials),
        trials=trials,
        seconds=budget.elapsed,
    )


class Budget:
    """Trials and seconds, whichever runs out first."""

    def __init__(self, config: TuneConfig, progress: Progress) -> None:
        self.config, self._progress = config, progress
        self.trials, self._began = 0, time.monotonic()

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @property
    def spent(self) -> float:
        by_time = self.elapsed / self.config.seconds if self.config.seconds else 0
        return max(self.trials / self.config.trials, by_time)

    def alive(self, _fraction_of_a_step: float = 0) -> None:
        self._progress(0.98 * min(self.spent, 1))


def _search(
    value: Callable[[Mapping[str, Any]], float],
    space: dict[str, BaseDistribution],
    defaults: dict[str, Any],
    budget: Budget,
) -> tuple[Study, list[Trial]]:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler(seed=budget.config.seed, multivariate=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    # What stops the defaults would stop every trial, so that error reaches the user.
    trials = [Trial(number=1, value=value(defaults), parameters=defaults)]
    if None not in defaults.values():
        first = optuna.create_trial(params=defaults, distributions=space, value=trials[0].value)
        study.add_trial(first)
    budget.trials = 1
    while budget.spent < 1:
        budget.alive()
        trial = study.ask(space)
        try:
            found = value(trial.params)
        except InputError:
            found = None
        study.tell(trial, found, optuna.trial.TrialState.FAIL if found is None else None)
        budget.trials += 1
        trials.append(Trial(number=budget.trials, value=found, parameters=trial.params))
    return study, trials


def _metrics(results: Sequence[ScoreResult]) -> dict[str, Any]:
    return pool([result.headline_totals for result in results], species=False)


def _side_by_side(
    benches: Sequence[Bench], best: Mapping[str, Any], config: TuneConfig
) -> tuple[Scores, Interval | None]:
    tuned, default = ([bench.score(values) for bench in benches] for values in (best, {}))
    tuned_metrics, default_metrics = _metrics(tuned), _metrics(default)
    scores = Scores(
        footage=[
            Stretch(
                video=bench.part.video.name,
                key=bench.part.video.key,
                frames=str(bench.part.frames),
                animals=result.headline["animals"],
            )
            for bench, result in zip(benches, default, strict=True)
        ],
        tuned=tuned_metrics[config.objective],
        default=default_metrics[config.objective],
        tuned_metrics=tuned_metrics,
        default_metrics=default_metrics,
    )
    comparison = compare([one.blocks for one in tuned], [one.blocks for one in default])
    difference = comparison.by_metric.get(config.objective)
    return scores, difference.interval if difference else None


def _importances(study: Study, trials: Sequence[Trial]) -> dict[str, float]:
    """PED-ANOVA: how much each parameter's values differ between the best trials and all."""
    import optuna

    values = [trial.value for trial in trials if trial.value is not None]
    if len(values) < LEAST_TRIALS_FOR_IMPORTANCE or min(values) == max(values):
        return {}
    evaluator = optuna.importance.PedAnovaImportanceEvaluator(target_quantile=0.25)
    shares = optuna.importance.get_param_importances(study, evaluator=evaluator)
    return {name: float(share) for name, share in shares.items()}
