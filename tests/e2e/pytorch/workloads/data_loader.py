"""Two workers hand over batches of 64 images, 37 MiB each, through /dev/shm."""

import torch
from torch.utils.data import DataLoader, Dataset


class Images(Dataset):
    def __len__(self):
        return 512

    def __getitem__(self, index):
        return torch.full((3, 224, 224), float(index))


# A worker that cannot hand over a batch may leave the loader waiting, hence the timeout.
loader = DataLoader(Images(), batch_size=64, num_workers=2, timeout=120)
print("loaded", sum(len(batch) for batch in loader), "images")
