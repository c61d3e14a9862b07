"""Internal. The DQN: its network, memory, exploration and learner."""
