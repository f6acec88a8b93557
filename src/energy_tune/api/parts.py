"""Where `explain` and `design` write their part of a model's folder."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from energy_tune.api.results import Study
from energy_tune.core.errors import UserError
from energy_tune.report import pages
from energy_tune.store.model import model_folder
from energy_tune.store.parts import ABOUT
from energy_tune.store.records import MANIFEST
from energy_tune.store.writer import OutputDirectory
from energy_tune.study.model import TunedModel

type HasModel = Study | TunedModel | str | PathLike[str]

# The names of each part's files, so that a user's file is found in the way before the work and not after it.
TABLES = {
    "explain": ("importance", "shap_values", "feature_values", "interactions", "contours", "sobol"),
    "design": ("designs", "slices"),
    "pareto": ("front", "simulated"),
}
FIGURES = {
    "explain": (
        "shap_importance",
        "shap_summary",
        "shap_dependence",
        "shap_interactions",
        "shap_contours",
        "sobol",
    ),
    "design": ("design",),
    "pareto": ("pareto", "pareto_inputs"),
}


class PartOutput(OutputDirectory):
    """The directory that gets `part`/ and report.html: the study's own, unless `output_dir` names another."""

    def __init__(self, study: HasModel, output_dir: str | None, part: str) -> None:
        study_directory = _find_study_directory(study)
        path = Path(output_dir).expanduser() if output_dir else study_directory
        if path is None:
            raise UserError("This study has no folder of its own. Name one in output_dir.")
        if (path / MANIFEST).exists() and not (study_directory and path.samefile(study_directory)):
            raise UserError(f"output_dir={output_dir} holds another experiment. Name a new folder.")
        super().__init__(path, "study")
        self.part, self.patterns = part, (f"{part}/{ABOUT}", f"{part}/*", *pages.PAGE_FILES)
        tables = (f"{part}/{name}.csv" for name in TABLES[part])
        self.check(*self.patterns, *tables, *(f"figures/{name}.svg" for name in FIGURES[part]))

    def write(self, write_tables: Callable[[Path], None]) -> None:
        """Publish the part's tables together with the page that shows them."""
        with self.publish(*self.patterns) as staging:
            write_tables(staging.path / self.part)
            pages.write_experiment_page(staging)


def _find_study_directory(study: HasModel) -> Path | None:
    if isinstance(study, Study | TunedModel):
        return study.result.folder if isinstance(study, Study) else None
    path = Path(study).expanduser()
    is_model_of_study = model_folder(path) == path and (path / ".." / MANIFEST).is_file()
    return path.resolve().parent if is_model_of_study else path
