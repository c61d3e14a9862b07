"""Internal. REINFORCE, A2C, A3C and PPO."""
