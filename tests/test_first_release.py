"""Programs written from the manual of the first release, 757459b. They must keep working unchanged."""

import json
import re

import gymnasium
import pytest

import sc2bot
from sc2bot.agents.registry import AGENTS, AgentKind
from sc2bot.cli.main import main
from tests.first_release_bandit import BanditSettings

MAPS = """
        MoveToBeacon CollectMineralShards FindAndDefeatZerglings DefeatRoaches
        DefeatZerglingsAndBanelings CollectMineralsAndGas BuildMarines
    """
ENV_FLAGS = """
        backend step_mul game_steps_per_episode screen_resolution screen_window screen_layers frames
        minimap_resolution minimap_window minimap_layers counters functions fallback_functions
        take_turns reward_scaling action_cost time_cost invalid_cost game_timeout game_version
    """
FLAGS = {
    "train": ENV_FLAGS
    + """
        env map agent save_dir config test max_minutes init_from save_replay render actors ray_address
        devices seed number_steps num_envs save_steps log_steps eval_steps eval_episodes trunk map_head
        other_head value_head xla learning_rate final_rate_share optimizer gamma max_gradient_norm
        batch_size learn_freq training_start mem_size explore_step final_epsilon
        other_action_probability explore_hold target_update double_q dueling gap_weight loss prioritized
        priority_exponent importance_exponent demonstration_steps imitation_temperature mirror n_step
        entropy_weight initial_std bound_weight normalize_observations histograms batch_episodes returns
        gae_lambda value_weight separate_networks value_learning_rate reward_transform eps_decay threads
        epochs clip_range final_clip_share use_kl_loss kl_target kl_beta kl_eta lstm_units
        sequence_length
    """,
    "test": ENV_FLAGS
    + """
        env map agent save_dir json episodes seed checkpoint pretrained test_epsilon num_envs
        save_replay render
    """,
    "watch": "out episode env map pretrained agent checkpoint seed backend",
    "plot": "out",
    "verify": "json",
    "pysc2": "real_game",
    "sanity": "agent seed number_steps",
    "maps": "",
    "doctor": "json game_version",
}
CONFIGS = {
    "dqn": "classic gymnasium minigame" + MAPS,
    "reinforce": "classic gymnasium minigame CartPole-v1",
    "a2c": "classic gymnasium minigame CartPole-v1 Acrobot-v1",
    "a3c": "classic gymnasium minigame CartPole-v1",
    "ppo": "classic gymnasium minigame CartPole-v1 CartPoleNoVelocity-v0 LunarLander-v3 MoveToBeacon "
    "Pendulum-v1 kl",
}


def test_the_python_page(tmp_path):
    short = {"game_steps_per_episode": 80, "eval_episodes": 1, "xla": False}
    run = sc2bot.train("MoveToBeacon", save_dir=tmp_path, max_minutes=1e-4, quiet=True, **short)
    assert run.save_dir == tmp_path and run.steps > 0 and run.seconds > 0 and run.best_score >= 0
    result = sc2bot.evaluate(run.save_dir, episodes=2, save_replay=True, replay_dir=tmp_path / "seen")
    assert (result.env, result.backend, result.game) == ("MoveToBeacon", "builtin", "engine")
    assert result.min <= result.mean <= result.max and len(result.scores) == result.episodes == 2
    assert result.epsilon >= 0 and result.std >= 0 and any((tmp_path / "seen").iterdir())

    player = sc2bot.load(run_dir=run.save_dir, checkpoint="best", seed=0)
    with player.make_env() as env:
        observation, info = env.reset(seed=1)
        player.reset()
        score, over = 0, False
        while not over:
            action = player.act(observation, info["action_mask"])
            assert info["action_mask"][action]
            observation, reward, terminated, truncated, info = env.step(action)
            score, over = score + reward, terminated or truncated
    assert score == info["score"]

    with pytest.raises(sc2bot.UserError) as refusal:
        sc2bot.train("NoSuchMap")
    assert isinstance(refusal.value, ValueError) and sc2bot.__version__


def test_pysc2_imports():
    from sc2bot.compat import enable_pysc2

    enable_pysc2()
    from pysc2.env import sc2_env

    assert sc2_env.SC2Env and sc2bot.compat.enable_pysc2 is enable_pysc2


@pytest.mark.parametrize("name", MAPS.split())
def test_the_gymnasium_ids(name):
    with gymnasium.make(f"sc2bot/{name}-v0", screen_resolution=32, render_mode="rgb_array") as env:
        observation, info = env.reset(seed=0)
        observation, *_ = env.step(env.action_space.sample(info["action_mask"]))
        assert observation in env.observation_space and env.render().ndim == 3


def test_the_other_gymnasium_environments():
    envs = gymnasium.make_vec("sc2bot/DefeatRoaches-v0", num_envs=3)
    observations, info = envs.reset(seed=0)
    assert observations in envs.observation_space and len(info["action_mask"]) == 3
    assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    assert gymnasium.make("sc2bot/CartPoleNoVelocity-v0").reset(seed=0)[0].shape == (2,)
    assert gymnasium.make("sc2bot/MoveToBeacon-v0").reset(seed=0)[0].ndim == 3


@pytest.mark.parametrize("command", FLAGS)
def test_the_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(FLAGS[command].split()) <= set(re.findall(r"^  --(\w+)", capsys.readouterr().out, re.M))


@pytest.mark.parametrize(("agent", "name"), [(agent, x) for agent in CONFIGS for x in CONFIGS[agent].split()])
def test_the_config_names(agent, name, tmp_path):
    # The folder is checked after the settings, so this refusal shows that they were taken.
    (tmp_path / "other").touch()
    env = name if name in MAPS or "-v" in name else "CartPole-v1" if name == "gymnasium" else "MoveToBeacon"
    env = f"sc2bot/{env}" if "NoVelocity" in env else env
    with pytest.raises(sc2bot.UserError, match="holds other files"):
        sc2bot.train(env, agent=agent, config=name, save_dir=tmp_path)


def test_the_helpers_for_a_network():
    from sc2bot.agents.base import pack, unpack
    from sc2bot.networks.builder import NetworkBuilder

    assert all(
        map(callable, (pack, unpack, NetworkBuilder.trunk, NetworkBuilder.actions, NetworkBuilder.model))
    )


def test_the_example_agent(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(AGENTS, "bandit", AgentKind(BanditSettings, "tests.first_release_bandit", "Bandit"))
    flags = f"--env=MoveToBeacon --agent=bandit --random_share=0.5 --save_dir={tmp_path} --eval_episodes=1"
    for steps in (100, 200):
        assert main(["train", *flags.split(), f"--number_steps={steps}"]) == 0
    assert "Resuming from step 100" in capsys.readouterr().err
    assert main(["test", f"--save_dir={tmp_path}", "--episodes=1", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["scores"]) == 1
