"""`fmie.fit`, whose outcome can print and save itself."""

from numbers import Real
from os import PathLike
from pathlib import Path

from fmie.fitting.lists import wording as list_wording
from fmie.fitting.lists.fitted import FittedLists
from fmie.fitting.lists.run import fit_lists
from fmie.fitting.logs import wording as log_wording
from fmie.fitting.logs.fitted import LogFit
from fmie.fitting.logs.run import fit_log
from fmie.outputs.publish import output_folder
from fmie.scenario import load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.support.errors import InputError
from fmie.support.files import user_path
from fmie.support.progress import ProgressChoice, reporting
from fmie.support.threads import thread_count


class _Saving:
    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the folder that `fmie fit` writes, whole or not at all.

        Parameters
        ----------
        folder : str or path
            Where to write.
        overwrite : bool
            Whether an earlier result there may be replaced.

        Returns
        -------
        pathlib.Path
            The folder. `fmie.fit` takes it as a scenario, and so does `fmie.run` if a log was fitted.

        Examples
        --------
        >>> import fmie
        >>> fit = fmie.fit({"uses": {"environment": "walk", "walk_rate": 3}})
        >>> (fit.save("my-fit") / "scores.csv").exists()
        True
        """
        from fmie.outputs.fit_folder import write_fit  # matplotlib is slow to load

        with output_folder(folder, overwrite) as staging:
            write_fit(self, staging)  # type: ignore[arg-type]
        return user_path(folder)


class Fit(LogFit, _Saving):
    """What `fmie.fit` finds in a log. Print it for a summary. `LogFit` describes what it holds."""

    def __repr__(self) -> str:
        return log_wording.summary(self)


class ListFit(FittedLists, _Saving):
    """What `fmie.fit` finds in lists. Print it for a summary. `FittedLists` describes what it holds."""

    def __repr__(self) -> str:
        return list_wording.summary(self)


def fit(
    scenario: ScenarioSource,
    *,
    train: float | None = None,
    jobs: int | None = None,
    progress: ProgressChoice = None,
) -> Fit | ListFit:
    """Fit the model and its rivals on some of a scenario's uses, and score them on the others.

    A log is fitted on its earlier part, and lists on other people's.

    Parameters
    ----------
    scenario : str, path, dict or Scenario
        It needs uses or lists. Those of an environment are the uses of replicate 0.
    train : float, optional
        The share to fit on: by default 0.7 of a log's uses or, in each fold, 0.8 of the people.
    jobs : int, optional
        The number of threads, by default one for each core. It never changes the numbers.
    progress : bool or callable, optional
        True shows a line of progress. A function is called with the stage and the fraction that is done.

    Returns
    -------
    Fit or ListFit
        Both have `parameters`, `table`, `scenario`, `gain` and `save`. That of a log also has `scores` and
        `best`, and that of lists has `people`, `groups`, `next` and `generate`. No file is written.

    Examples
    --------
    >>> import fmie
    >>> fit = fmie.fit({"uses": {"environment": "walk", "walk_rate": 3}})
    >>> fit.parameters.index.tolist()
    ['memory.v', 'memory.b', 'memory.alpha', 'memory.beta', 'meetings.rate', 'meetings.coupling']
    >>> fit.gain("baseline, fitted, PageRank", over="recency").value > 0
    True
    """
    if train is not None and not (isinstance(train, Real) and 0 < train < 1):
        raise InputError(
            f"train is the share of uses to fit on. Give a number between 0 and 1, not {train!r}."
        )
    threads, checked = thread_count(jobs), load_scenario(scenario)
    with reporting(progress) as report:
        if checked.uses.lists is not None:
            return ListFit(**vars(fit_lists(checked, train or 0.8, threads, report)))
        return Fit(**vars(fit_log(checked, train or 0.7, threads, report)))
