"""A saved analysis, beside the data that was given or that it can find."""

from collections.abc import Sequence
from pathlib import Path

from wardlight.api.options import Data, FilePath
from wardlight.api.reading import file_content, name_and_content
from wardlight.core.analysis.source import Source
from wardlight.core.storage import analysis_file
from wardlight.core.storage.recognising import names_of
from wardlight.core.storage.saved_analysis import Reopened
from wardlight.data.examples import EXAMPLES


def reopen(path: FilePath, data: Sequence[Data]) -> tuple[Reopened, Sequence[Data]]:
    """Also returns the data that it was opened beside."""
    saved = analysis_file.from_bytes(file_content(path))
    file, examples = saved.cohort_file, []
    if not data and file.content is None:
        if example := EXAMPLES.get(file.example):
            examples = [Source(file.name, example.file.content())]
        else:
            beside = (Path(path).parent / Path(name).name for name in names_of(file))
            data = [each for each in beside if each.is_file()]
    return saved.beside([*examples, *(Source(*name_and_content(each)) for each in data)]), data
