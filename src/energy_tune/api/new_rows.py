"""The keys of a command that applies a tuned model to new rows."""

from collections.abc import Iterable

from energy_tune.config.command import command_values, overrides_of
from energy_tune.core.errors import UserError
from energy_tune.core.settings import UsesModel, validated
from energy_tune.data.features.pipeline import NewRows
from energy_tune.data.io.frames import Source, path_of
from energy_tune.data.settings import Dataset, Paths, listed
from energy_tune.study.model import TunedModel


class ReadsNewRows(UsesModel):
    input: Paths = None
    dataset: Dataset = Dataset()  # only the keys that are given change how the file is read

    def list_paths(self, model: TunedModel) -> list[str]:
        """Return all that `read` may open, which includes the weather and calendar files of the training."""
        return [*listed(self.input), *self.dataset.list_paths(), *model.pipeline.spec.dataset.list_paths()]

    def read(self, model: TunedModel, every_step: bool = False, ahead: bool = False) -> NewRows:
        if not self.input:
            raise UserError("Name the new rows: input=FILE, or data=frame in Python.")
        keys = self.dataset.model_dump(exclude_unset=True)
        return model.pipeline.read_new(self.input, every_step=every_step, ahead=ahead, **keys)


def config_of[Schema: ReadsNewRows](
    schema: type[Schema],
    words: Iterable[str],
    data: Source | None,
    weather: Source | None,
    **more: Source | None,
) -> Schema:
    """From the words of a Python call, and the DataFrames or files that it gave in place of keys."""
    typed = overrides_of(words)
    for key, source in {"input": data, "dataset.weather": weather, **more}.items():
        if source is not None:
            if key in typed:
                raise UserError(f"{key} is given twice, as a word and as an argument. Leave one out.")
            typed[key] = path_of(source)
    return validated(schema, command_values(typed, schema))
