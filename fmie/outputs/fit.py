"""`fmie.fit`, whose outcome can print and save itself."""

from os import PathLike
from pathlib import Path

from fmie.fitting.logs.fitted import LogFit
from fmie.fitting.logs.run import fit_log
from fmie.fitting.logs.wording import summary
from fmie.outputs.publish import output_folder
from fmie.scenario import load_scenario
from fmie.scenario.load import ScenarioSource
from fmie.support.files import user_path
from fmie.support.progress import ProgressChoice, reporting
from fmie.support.threads import thread_count


class Fit(LogFit):
    """The outcome of `fmie.fit`. Print it for a summary. `LogFit` describes what it holds."""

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
            The folder, which `fmie.run` takes as a scenario.

        Examples
        --------
        >>> import fmie
        >>> fit = fmie.fit({"uses": {"environment": "walk", "walk_rate": 3}})
        >>> (fit.save("my-fit") / "scores.csv").exists()
        True
        """
        from fmie.outputs.fit_folder import write_fit  # matplotlib is slow to load

        with output_folder(folder, overwrite) as staging:
            write_fit(self, staging)
        return user_path(folder)

    def __repr__(self) -> str:
        return summary(self)


def fit(
    scenario: ScenarioSource, *, train: float = 0.7, jobs: int | None = None, progress: ProgressChoice = None
) -> Fit:
    """Fit the model and its rivals on the earlier part of a scenario's uses, and score the later part.

    Parameters
    ----------
    scenario : str, path, dict or Scenario
        It needs uses. Those of an environment are the uses of replicate 0.
    train : float
        The earlier part is the windows that hold this share of the uses.
    jobs : int, optional
        The number of threads, by default one for each core. It never changes the numbers.
    progress : bool or callable, optional
        True shows a line of progress. A function is called with the stage and the fraction that is done.

    Returns
    -------
    Fit
        It has `parameters`, `table`, `scores`, `scenario`, `best`, `gain` and `save`. No file is written.

    Examples
    --------
    >>> import fmie
    >>> fit = fmie.fit({"uses": {"environment": "walk", "walk_rate": 3}})
    >>> fit.parameters.index.tolist()
    ['memory.v', 'memory.b', 'memory.alpha', 'memory.beta', 'meetings.rate', 'meetings.coupling']
    >>> fit.gain("baseline, fitted, PageRank", over="recency").value > 0
    True
    """
    threads = thread_count(jobs)
    with reporting(progress) as report:
        return Fit(**vars(fit_log(load_scenario(scenario), train, threads, report)))
