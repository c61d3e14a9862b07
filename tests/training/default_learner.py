"""The settings that give a Gymnasium task the learner that every map gets, whatever its tuning."""

from sc2bot.runs.config import read_config

_DEFAULT = read_config("default", "dqn").data
DEFAULT_LEARNER = {
    key: _DEFAULT[key]
    for key in ("learning_rule", "target_update", "normalize_returns", "prioritized", "loss", "optimizer")
}
