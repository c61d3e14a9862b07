import numpy as np

from sc2bot.envs.factory import open_task
from sc2bot.settings.env import EnvSettings


def test_the_minimaps_window_crops_its_planes_and_its_clicks():
    keys = {"screen_resolution": "22x16", "minimap_resolution": 32, "minimap_layers": ["own", "visibility"]}
    whole, part = (
        open_task("FindAndDefeatZerglings", EnvSettings(functions=["Attack_minimap"], **keys | more), 1)
        for more in ({}, {"minimap_window": [10, 20, 54, 52]})
    )
    assert (part.reset(0)["minimap"] == whole.reset(0)["minimap"][:, 10:26, 5:27]).all()
    assert part.codec.calls(part.codec.join([1], 3, 20))[["x", "y"]].tolist() == [(25, 13)]


def test_unseen_counts_the_steps_since_a_pixel_was_in_sight_and_forgets_with_the_episode():
    keys = {
        "minimap_layers": ["visibility", "unseen"],
        "functions": ["Move_minimap"],
        "game_steps_per_episode": 8 * 15,
    }
    task = open_task("FindAndDefeatZerglings", EnvSettings(**keys), 1)
    minimap, last_seen, oldest = task.reset(0)["minimap"][0], np.full((64, 64), -np.inf), 0
    for step in range(30):
        if step == 15:
            last_seen[:] = -np.inf
        last_seen[minimap[..., 0] == 255] = step
        assert (minimap[..., 1] == np.minimum(step - last_seen, 255)).all()
        oldest = max(oldest, minimap[..., 1][np.isfinite(last_seen)].max())
        minimap = task.step(task.codec.join([1], 36, 12)).observation["minimap"][0]
    assert oldest > 5
