"""A model's answers for mixtures of one patient's findings and the typical patient's.

Preparation works input by input, so only those two rows are prepared. A weighted sum moves by a
fixed step for each finding, and trees ask about few inputs, so neither needs whole rows.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from wardlight.core.arrays import Bools, Floats, Ints
from wardlight.core.fitting.fitted import FittedMember, FittedModel
from wardlight.core.models.linear_predictor import LinearPredictor
from wardlight.core.models.network.predictor import NetworkPredictor
from wardlight.core.models.trees.predictor import TreePredictor

# From a patient's values, each feature's player, and coalitions × players, to each one's result.
Mixer = Callable[[Floats, Ints, Bools], Floats]


def mixer(model: FittedModel, typical: Floats) -> Mixer:
    """It gives `model.triage_scores(np.where(coalitions[:, player_of], values, typical))`."""
    members = [_member_mixer(member, typical) for member in model.members]

    def predict(values: Floats, player_of: Ints, coalitions: Bools) -> Floats:
        scores = np.array([member(values, player_of, coalitions) for member in members])
        return model.outcome.type.triage_score(model.predict_from(scores))

    return predict


def _member_mixer(member: FittedMember, typical: Floats) -> Mixer:
    preparation, predictor = member.preparation, member.predictor
    asked = np.arange(len(preparation.source))
    if isinstance(predictor, TreePredictor):
        asked, renumbered = np.unique(predictor.feature, return_inverse=True)
        predictor = replace(predictor, feature=renumbered)
    usual = preparation.apply(typical[None])[0, asked]

    def score(values: Floats, player_of: Ints, coalitions: Bools) -> Floats:
        own, players = preparation.apply(values[None])[0, asked], player_of[preparation.source]
        if not isinstance(predictor, LinearPredictor | NetworkPredictor):
            return predictor.decision_function(
                np.where(coalitions.take(players[asked], axis=1), own, usual)
            )
        # Inputs × players: how far each input moves when a player joins.
        steps = csr_array((own - usual, (asked, players)), (len(asked), coalitions.shape[1]))
        return _on_players(predictor, usual, steps).decision_function(coalitions.astype(np.float64))

    return score


def _on_players(
    predictor: LinearPredictor | NetworkPredictor, usual: Floats, steps: csr_array
) -> LinearPredictor | NetworkPredictor:
    """The same predictor, with one input of 0 or 1 for each player."""
    if isinstance(predictor, LinearPredictor):
        return LinearPredictor(
            predictor.weights @ steps, float(predictor.decision_function(usual[None])[0])
        )
    weights = predictor.hidden_weights
    biases = predictor.hidden_biases + weights @ usual
    return replace(predictor, hidden_weights=weights @ steps, hidden_biases=biases)
