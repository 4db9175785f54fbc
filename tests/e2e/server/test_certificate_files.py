"""Certificate files are reloaded, and a bad pair never replaces a good one."""

import ssl
import subprocess

import pytest
from harness import eventually
from harness.certificates import Pair, make_pair
from harness.objects import pod, review
from harness.webhook import Webhook


def presented(webhook):
    return ssl.get_server_certificate(("127.0.0.1", webhook.port))


def test_the_kubelets_symlink_swap_is_followed_with_the_whole_chain(tmp_path):
    root = make_pair(tmp_path, "root")
    intermediate = make_pair(tmp_path, "intermediate", issuer=root)
    make_pair(tmp_path / "first")
    second = make_pair(tmp_path / "second", issuer=intermediate, key_type="rsa:2048")
    leaf = second.certificate.read_text()
    second.certificate.write_text(leaf + intermediate.certificate.read_text())
    (tmp_path / "..data").symlink_to("first")
    for name in ("tls.crt", "tls.key"):
        (tmp_path / name).symlink_to(f"..data/{name}")

    with Webhook(tmp_path, *Pair(tmp_path / "tls.crt", tmp_path / "tls.key").flags) as webhook:
        (tmp_path / "..new").symlink_to("second")
        (tmp_path / "..new").rename(tmp_path / "..data")
        eventually(lambda: presented(webhook) == leaf, "the new certificate")
        webhook.pair = root
        assert webhook.answer(review(pod()))["patch"]


def mismatched(live, folder):
    live.key.write_text(make_pair(folder).key.read_text())


def half_written(live, _folder):
    live.certificate.write_text(live.certificate.read_text()[:300])


def chain_cut_off(live, _folder):
    live.certificate.write_text((live.certificate.read_text() * 2)[:-100])


def deleted(live, _folder):
    live.key.unlink()


def encrypted(live, _folder):
    command = ["openssl", "pkey", "-in", live.key, "-aes128", "-passout", "pass:secret"]
    live.key.write_bytes(subprocess.run(command, check=True, capture_output=True).stdout)


def expired(live, _folder):
    dates = ["-not_before", "20200101000000Z", "-not_after", "20200102000000Z"]
    make_pair(live.key.parent, extra=dates)


def from_the_future(live, _folder):
    dates = ["-not_before", "21200101000000Z", "-not_after", "21200102000000Z"]
    make_pair(live.key.parent, extra=dates)


def weak(live, _folder):
    make_pair(live.key.parent, key_type="rsa:512")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (mismatched, "the key does not match the certificate"),
        (half_written, "damaged or cut off"),
        (chain_cut_off, "damaged or cut off"),
        (deleted, "No such file or directory"),
        (encrypted, "encrypted"),
        (expired, "expired at 2020-01-02"),
        (from_the_future, "not valid until 2120-01-01"),
        (weak, "key too small"),
    ],
)
def test_a_bad_pair_leaves_the_old_one_serving_and_says_so(tmp_path, damage, cause):
    with Webhook(tmp_path) as webhook:
        old = presented(webhook)
        damage(webhook.pair, tmp_path / "other")
        webhook.wait_for_log(cause)
        assert "still serving the previous certificate" in webhook.log
        assert webhook.metric("certificate_renewal_failures_total") >= 1
        assert presented(webhook) == old
        new = make_pair(tmp_path).certificate.read_text()
        eventually(lambda: presented(webhook) == new, "the mended pair")
