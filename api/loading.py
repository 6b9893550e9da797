"""Opening a saved model or a saved analysis."""

import warnings
from typing import TYPE_CHECKING, Any, overload

from wardlight.api.calls import python_call
from wardlight.api.model import Model
from wardlight.api.options import Data, FilePath
from wardlight.api.reading import file_content
from wardlight.core.storage import model_file
from wardlight.core.storage.document import format_of

if TYPE_CHECKING:
    from wardlight.api.analysis import Analysis


@overload
def load(path: FilePath, /) -> Model | Any: ...
@overload
def load(path: FilePath, data: Data, /, *more: Data) -> "Analysis": ...
def load(path: FilePath, /, *data: Data) -> "Model | Analysis":
    """Open a model file or an analysis file. Neither can hold code.

    Parameters
    ----------
    path : path
        Whether Python, a command or a page saved it.
    *data : DataFrame or path
        For an analysis: its cohort or a newer extract, and any cohort that it was validated on. By
        default, the rows that it holds, or else its cohort's file in the same folder. A warning
        tells of anything that is not as it was saved.

    Examples
    --------
    >>> model.save("ward.wardlight")
    >>> ranked = wardlight.load("ward.wardlight").triage(today)
    """
    with python_call():
        content = file_content(path)
        if not data and format_of(content) != "wardlight-analysis":
            return Model(model_file.from_bytes(content))
        # A model has no need of scikit-learn, which these load.
        from wardlight.api.analysis import Analysis
        from wardlight.api.reopening import reopen

        opened, used = reopen(path, data)
        analysis = Analysis._reopened(opened.analysis, used)
    for note in opened.notes:
        warnings.warn(note, stacklevel=2)
    return analysis
