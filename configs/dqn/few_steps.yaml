# Replays each step eight times, for games whose steps are slow: --config=few_steps.
# A new run with --backend=sc2 starts from these settings.
num_envs: 2
log_steps: 5_000
eval_steps: 50_000

training_start: 512
learn_freq: 32
explore_step: 2_000
