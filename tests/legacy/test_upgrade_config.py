"""A user's config file of an earlier release keeps its meaning."""

import pytest

from sc2bot.legacy.upgrade import upgrade_config


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"mirror": "xy", "prioritized": True}, {"prioritized": True, "learning_rule": "max"}),
        ({"max_change": 0.1, "noise_hold": 8}, {"noise_hold": 8}),
        ({"learning_rule": "soft", "gap_weight": 0, "mirror": "none"}, {"learning_rule": "soft"}),
        ({"learning_rule": "max", "noise_hold": 8}, {"learning_rule": "max", "noise_hold": 8}),
    ],
)
def test_only_what_had_no_effect_is_left_out(old, new):
    assert upgrade_config(old) == new
