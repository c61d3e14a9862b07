from sc2bot.runs.config import read_config


def runs_the_default_learner(settings):
    """Whether a run has the learning rule that every map gets, and a target network."""
    rule = read_config("default", "dqn").data["learning_rule"]
    return settings["learning_rule"] == rule and settings["target_update"] > 0
