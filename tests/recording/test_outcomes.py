import pytest

from sc2bot.viewer.presentation import ending
from tests.recording.sample_games import Noise, play, saved_episodes, siege

IDLE = {"functions": ["no_op"]}
LASTING = "win_by_lasting: true\nlose_when_gone: [depot]"


def played(folder, name, settings=IDLE, **watching):
    play(name, settings, Noise, replay_dir=folder, **watching)
    return saved_episodes(folder)[0]


@pytest.mark.parametrize(
    ("rules", "zerglings", "expected"),
    [
        ("", 1, "Time is up: the time limit is 0:06"),
        ("win_at_score: 3", 1, "Victory: the score reached 3"),
        ("win_at_score: 99", 1, "Tie: the score did not reach 99 by 0:06"),
        (LASTING, 1, "Victory: the agent lasted until the time limit, 0:06"),
        (LASTING, 4, "Defeat: the group 'depot' (SupplyDepot) was lost"),
    ],
)
def test_a_map_s_rules_give_the_outcome(tmp_path, rules, zerglings, expected):
    episode = played(tmp_path, siege(tmp_path, rules, zerglings=zerglings))
    assert (ending(episode), episode.about.time_limit) == (expected, 96)


@pytest.mark.parametrize(
    ("groups", "rules", "expected"),
    [
        ("", "", "Defeat: all of the agent's units were lost"),
        (
            "  guard: {unit: Marine, owner: own, at: [[23, 35]]}",
            "lose_when_gone: [hero]",
            "Defeat: the group 'hero' (Marine) was lost",
        ),
        (
            "  guard: {unit: Marauder, owner: own, at: [[40, 24], [40, 25], [39, 24], [39, 25], [41, 25]]}",
            "win_when_cleared: true",
            "Victory: no enemy or pick-up is left",
        ),
    ],
)
def test_a_fight_s_outcome(tmp_path, groups, rules, expected):
    path = tmp_path / "Fight.yaml"
    path.write_text(f"""
seconds: 20
playable: {{x: [22, 44], y: [20, 36]}}
groups:
  hero: {{unit: Marine, owner: own, at: [[40, 22]]}}
  roaches: {{unit: Roach, owner: enemy, at: [[37, 22]], order: attack}}
{groups}
score: {{killed: {{Roach: 1}}}}
{rules}
""")
    assert ending(played(tmp_path, str(path))) == expected


def test_a_step_limit_is_named_and_is_the_time_limit(tmp_path):
    episode = played(tmp_path, "MoveToBeacon", {"game_steps_per_episode": 32})
    assert ending(episode) == "Time is up: --game_steps_per_episode ended the game at 0:02"
    assert episode.about.time_limit == 32


def test_an_unfinished_episode_has_no_outcome(tmp_path):
    episode = played(tmp_path, "MoveToBeacon", max_steps=2)
    assert ending(episode) == "The recording stops before the episode's end"


@pytest.mark.parametrize(("limit", "result"), [(0, "Terminated"), (3, "Truncated")])
def test_a_gymnasium_episode_is_terminated_or_truncated(tmp_path, limit, result):
    assert played(tmp_path, "CartPole-v1", {"game_steps_per_episode": limit}).about.outcome.result == result
