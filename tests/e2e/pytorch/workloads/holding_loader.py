"""Takes one batch and then waits, so that the workers' next batches stay in /dev/shm."""

import time

import torch
from torch.utils.data import DataLoader, TensorDataset

images = TensorDataset(torch.zeros(1).expand(512, 3, 224, 224))
batches = iter(DataLoader(images, batch_size=64, num_workers=2))
first = next(batches)
time.sleep(3600)
