"""Clients that create ML pods without pause, and count those that the webhook missed."""

import collections
import itertools
import threading
import time

from harness import eventually
from harness.fallback import is_marked
from harness.metrics import sum_series
from harness.node import PATIENCE, granted_size, ml_pod

CLIENTS = 16
# The rest are dry runs, which pass through admission in the same way and spare etcd.
STORE_ONE_IN = 50
FAIL_OPEN = "apiserver_admission_webhook_fail_open_count"


class Traffic:
    """Runs as a context. `sizes` counts pods by the size they got, with None for a miss."""

    def __init__(self, release):
        self.sizes = collections.Counter()
        self.failures = []
        self.miss_times = []  # When each missed pod was sent, by time.monotonic().
        self.by_fallback = 0
        self._cluster = release.cluster
        self._path = f"/api/v1/namespaces/{release.team}/pods"
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._clients = [threading.Thread(target=self._create_pods) for _ in range(CLIENTS)]

    def __enter__(self):
        self._failed_open_before = self._count_failed_open()
        for client in self._clients:
            client.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for client in self._clients:
            client.join()
        self.failed_open = self._count_failed_open() - self._failed_open_before

    @property
    def created(self):
        with self._lock:
            return self.sizes.total()

    @property
    def missed(self):
        return self.sizes[None]

    def wait_for_more(self, pods):
        goal = self.created + pods
        eventually(lambda: self.created >= goal or self.failures, f"{pods} more pods", PATIENCE)

    def wait_until_none_is_missed(self, in_a_row=500):
        def is_clean():
            missed = self.missed
            self.wait_for_more(in_a_row)
            return self.missed == missed

        eventually(is_clean, "the misses to end", PATIENCE)

    def summary(self):
        text = f"{self.missed} of {self.created} pods missed, {len(self.failures)} requests failed"
        if self.miss_times:
            text += f", {max(self.miss_times) - min(self.miss_times):.2f} s from first miss to last"
        return text

    def _count_failed_open(self):
        exposition = self._cluster.request("GET", "/metrics").text
        return sum_series(exposition, FAIL_OPEN, name="pods.shm-injector.io")

    def _create_pods(self):
        pod = ml_pod(schedulerName="none")
        while not self._stop.is_set():
            query = "?dryRun=All" if next(self._numbers) % STORE_ONE_IN else ""
            sent = time.monotonic()
            try:
                admitted = self._cluster.call("POST", self._path + query, pod)
            except Exception as error:
                self.failures.append(repr(error))
                continue
            size = granted_size(admitted)
            with self._lock:
                self.sizes[size] += 1
                self.by_fallback += is_marked(admitted)
                if size is None:
                    self.miss_times.append(sent)
