import pytest

import sc2bot
from sc2bot.agents.registry import AGENTS
from sc2bot.datafiles import Document
from sc2bot.errors import UserError
from sc2bot.interface import MINIGAMES
from sc2bot.runs.config import from_flags, read_config, resolve
from sc2bot.runs.shipped_configs import configs_by_name
from sc2bot.training.plan import plan_run

BEACON = {"env": "movetobeacon"}


def stored(**changes):
    return Document("config.yaml", resolve([from_flags(BEACON)]).flat() | changes, {})


def config_file(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    return read_config(tmp_path / "mine.yaml", "dqn")


def test_a_flag_beats_a_file_which_beats_the_run(tmp_path):
    file = config_file(tmp_path, "gamma: 0.2\nbatch_size: 2")
    config = resolve([file, from_flags({"gamma": 0.3})], stored(gamma=0.1, batch_size=1, learn_freq=1))
    assert (
        config.agent_settings.gamma,
        config.agent_settings.batch_size,
        config.agent_settings.learn_freq,
    ) == (0.3, 2, 1)


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("env", [*MINIGAMES, "CartPole-v1"])
def test_shipped_settings_resolve_and_are_stored_whole(env, agent):
    config = resolve([from_flags({"env": env, "agent": agent})])
    assert resolve([], Document("config.yaml", config.flat(), {})) == config


def test_the_classic_config_switches_every_extension_off():
    learning = resolve([read_config("classic", "dqn"), from_flags(BEACON)]).agent_settings
    assert (learning.n_step, learning.target_update, learning.optimizer) == (1, 0, "sgd")
    assert not (learning.double_q or learning.dueling or learning.prioritized)


def test_the_real_game_gets_few_processes_unless_told_otherwise():
    real = {"backend": "sc2"}
    assert resolve([from_flags(BEACON | real)]).run.num_envs == 2
    assert resolve([from_flags(real)], stored()).run.num_envs == 2
    assert resolve([from_flags(real | {"num_envs": 5})], stored()).run.num_envs == 5
    assert resolve([], stored(backend="sc2", num_envs=5)).run.num_envs == 5


def test_a_new_run_on_the_real_game_replays_each_step_several_times_and_a_stored_run_keeps_its_settings():
    real = resolve([from_flags(BEACON | {"backend": "sc2"})]).agent_settings
    assert real == resolve([read_config("few_steps", "dqn"), from_flags(BEACON)]).agent_settings
    assert real.batch_size >= 4 * real.learn_freq
    assert resolve([from_flags({"backend": "sc2"})], stored(learn_freq=77)).agent_settings.learn_freq == 77


def test_a_run_that_moves_to_the_real_game_saves_often():
    for before, after in ((500_000, 20_000), (100, 100)):
        assert resolve([from_flags({"backend": "sc2"})], stored(save_steps=before)).run.save_steps == after


def test_the_real_game_gets_short_evaluations_unless_told_otherwise():
    real = {"backend": "sc2"}
    assert resolve([from_flags(real)], stored(eval_episodes=100)).run.eval_episodes == 8
    assert resolve([from_flags(real)], stored(eval_episodes=0)).run.eval_episodes == 0
    assert resolve([from_flags(real | {"eval_episodes": 50})], stored()).run.eval_episodes == 50


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "seed: 1\nlerning_rate: 1",
            r"mine.yaml, line 2: unknown key 'lerning_rate'. Did you mean learning_rate\?",
        ),
        ("\n\ngamma: 2", "line 3: gamma should be less than or equal to 1; got 2"),
        ("loss: hubber", r"line 1: loss should be .* Did you mean huber\?"),
        (
            "trunk:\n- kind: conv\n  filter: 3",
            r"line 3: unknown key 'trunk.0.filter'. Did you mean filters\?",
        ),
        ("trunk:\n- {kind: dense}", "line 2: trunk.0: a dense layer needs 'units'"),
        ("clip_range: 0.1", "line 1: clip_range is a setting of ppo, and the agent is dqn"),
        ("agent: dgn", r"Unknown agent 'dgn'. Did you mean dqn\?"),
        ("max_minutes: 5", "line 1: max_minutes cannot stand in a config. Give it as the flag"),
        ("number_steps: 1.5", "number_steps should be a valid integer"),
    ],
)
def test_a_fault_in_a_config_is_named(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        resolve([config_file(tmp_path, text), from_flags(BEACON)])


@pytest.mark.parametrize("env", ["BuildMarines", "CartPole-v1"])
@pytest.mark.parametrize(
    "key",
    ["double_q", "dueling", "prioritized", "n_step", "target_update", "loss", "optimizer", "learning_rule"],
)
def test_a_flag_changes_its_own_setting_and_no_other(env, key):
    plain = resolve([from_flags({"env": env})]).flat()
    choices = {"loss": ("huber", "squared"), "optimizer": ("sgd", "adam"), "learning_rule": ("max", "soft")}
    values = choices.get(key, (False, True) if isinstance(plain[key], bool) else (2, 3))
    flag = {key: next(each for each in values if each != plain[key])}
    assert resolve([from_flags({"env": env} | flag)]).flat() == plain | flag


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            {"learning_rule": "soft", "gap_weight": 0.123},
            "--gap_weight: .* no effect. It needs learning_rule max",
        ),
        ({"prioritized": False, "priority_exponent": 0.123}, "no effect. It needs prioritized"),
        ({"n_step": 1, "td_lambda": 0.123, "click_masks": False}, "td_lambda would have no effect"),
        ({"agent": "ppo", "kl_beta": 2}, "--kl_beta: .* It needs use_kl_loss"),
        ({"agent": "ppo", "sequence_length": 4}, "--sequence_length: .* It needs lstm_units"),
        ({"double_q": True, "target_update": 0}, "no effect. It needs a target network"),
    ],
)
def test_a_setting_that_would_have_no_effect_is_refused(flags, message):
    with pytest.raises(UserError, match=message):
        resolve([from_flags(BEACON | flags)])


def test_a_flag_may_turn_off_a_part_that_a_config_tunes(tmp_path):
    tuned = config_file(tmp_path, "prioritized: true\npriority_exponent: 0.123")
    assert not resolve([tuned, from_flags(BEACON | {"prioritized": False})]).agent_settings.prioritized


@pytest.mark.parametrize(
    ("first", "unused"),
    [
        ("prioritized: false", "priority_exponent: 0.123"),
        ("target_update: 0", "double_q: true"),
        ("target_update: 1", "double_q: true"),
        ("learning_rule: max", "temperature: 0.123"),
        ("trunk: [{kind: conv, filters: 4}]", "width: 8"),
    ],
)
def test_a_config_file_with_an_unused_setting_opens_with_one_warning(tmp_path, capsys, first, unused):
    (path := tmp_path / "old.yaml").write_text(f"{first}\n{unused}")
    plan_run(config=path, default_dir=lambda *_: tmp_path / "run", **BEACON)
    (line,) = capsys.readouterr().err.splitlines()
    assert f"line 2: {unused.split(':')[0]} would have no effect" in line


@pytest.mark.parametrize(("flags", "smallest"), [({"num_envs": 99}, 396), ({"num_envs": 1}, 256)])
def test_a_memory_that_is_too_small_is_raised_only_in_a_config(tmp_path, flags, smallest):
    config = resolve([config_file(tmp_path, "mem_size: 100"), from_flags(BEACON | flags)])
    assert config.agent_settings.mem_size == smallest
    assert f"line 1: mem_size is raised to {smallest}" in config.warnings[0]
    with pytest.raises(UserError, match=f"mem_size must be at least {smallest}"):
        sc2bot.train(save_dir=tmp_path / "run", mem_size=100, **BEACON, **flags)


def test_double_q_is_turned_off_when_a_resumed_run_loses_its_target_network():
    whole = stored(double_q=True)
    assert not resolve([from_flags({})], whole).warnings
    config = resolve([from_flags({"target_update": 0})], whole)
    assert not config.agent_settings.double_q
    assert "double_q would have no effect" in config.warnings[0]


def test_a_flag_is_checked_against_the_run_in_the_default_folder(tmp_path):
    run = {"env": "CartPole-v1", "agent": "ppo"}
    sc2bot.train(save_dir=tmp_path, use_kl_loss=True, number_steps=1, eval_episodes=1, quiet=True, **run)
    assert plan_run(default_dir=lambda *_: tmp_path, kl_eta=10, **run).config.agent_settings.kl_eta == 10


def test_a_config_with_an_lstm_and_no_layers_trains_with_the_old_layers(tmp_path, capsys):
    (path := tmp_path / "old.yaml").write_text("agent: ppo\nlstm_units: 4\nnum_envs: 2\neval_episodes: 1")
    sc2bot.train(save_dir=tmp_path / "run", config=path, number_steps=1, quiet=True, **BEACON)
    assert "release 0.2's layers" in capsys.readouterr().err
    assert "legacy: true" in (tmp_path / "run" / "config.yaml").read_text()
    with pytest.raises(UserError, match="lstm_units needs a network of layer lists"):
        sc2bot.train(save_dir=tmp_path / "flag", agent="ppo", lstm_units=4, num_envs=2, **BEACON)


def test_a_runs_own_config_is_taken_with_its_unused_settings():
    whole = stored(prioritized=False, priority_exponent=0.123)
    assert resolve([whole, from_flags({})]).flat() == whole.data


@pytest.mark.parametrize("agent", AGENTS)
def test_every_named_config_resolves(agent):
    for name in configs_by_name(agent).keys() & {"default", "classic", "fullyconv", "max", "few_steps", "kl"}:
        assert resolve([read_config(name, agent), from_flags(BEACON | {"agent": agent})]).agent == agent


@pytest.mark.parametrize("agent", ["dqn", "ppo"])
@pytest.mark.parametrize(("seconds", "gamma"), [(10, 0.995), (600, 0.9975), (3000, 0.999)])
def test_the_default_horizon_is_a_third_of_an_episode_within_limits(tmp_path, agent, seconds, gamma):
    (tmp_path / "mine.yaml").write_text(f"based_on: MoveToBeacon\nseconds: {seconds}")
    flags = {"env": str(tmp_path / "mine.yaml"), "agent": agent}
    assert resolve([from_flags(flags)]).agent_settings.gamma == gamma
    assert resolve([from_flags(flags | {"gamma": 0.5})]).agent_settings.gamma == 0.5


@pytest.mark.parametrize(("base", "steps"), [("MoveToBeacon", 350_000), ("DefeatRoaches", 2_000_000)])
def test_a_map_file_trains_no_longer_than_its_base_or_any_other_map(tmp_path, base, steps):
    (path := tmp_path / "Mine.yaml").write_text(f"based_on: {base}")
    assert resolve([from_flags({"env": str(path)})]).run.number_steps == steps
