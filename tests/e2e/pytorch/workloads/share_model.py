"""Moves a model of 128 MB into /dev/shm, as Hogwild training and multi-process serving do."""

import torch

model = torch.nn.Linear(8000, 4000, bias=False).share_memory()
shared = sum(weights.nbytes for weights in model.parameters() if weights.is_shared())
print("shared", shared // 10**6, "MB")
