"""Shares 1,000 tiny tensors, which takes little space but a descriptor for each."""

import torch

tensors = [torch.zeros(16).share_memory_() for _ in range(1000)]
print("shared", sum(tensor.is_shared() for tensor in tensors), "tensors")
