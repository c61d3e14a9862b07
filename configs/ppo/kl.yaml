# The adaptive KL penalty in place of the clipped objective, on any task: --config=kl.
use_kl_loss: true
kl_target: 0.01
kl_beta: 1
kl_eta: 30
