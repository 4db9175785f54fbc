"""Runs `audit` and `doctor`, and reads their JSON."""

import json
import subprocess

from harness import BINARY


def run_tool(*arguments, stdin=b"", env=None, wrapper=()):
    """The finished process, with its output as text."""
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    command = [*wrapper, BINARY, *arguments]
    result = subprocess.run(command, input=stdin, env=env, capture_output=True)
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    return result


def audit(*flags, **options):
    result = run_tool("audit", "-o", "json", *flags, **options)
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == (1 if report["podsAtRisk"] else 3 if report["unchecked"] else 0)
    return report


def doctor(*flags, **options):
    result = run_tool("doctor", "-o", "json", *flags, **options)
    assert result.stdout, result.stderr
    report = json.loads(result.stdout)
    assert result.returncode == {"fine": 0, "unknown": 3}.get(report["verdict"], 1)
    return report


def doctor_pod(pod, *flags, **options):
    where = ["--pod", pod.name, "-n", pod.namespace]
    return doctor(*where, *flags, env=pod.cluster.env, **options)


def codes(report):
    return [finding["code"] for finding in report["findings"]]


def advised_lines(report):
    return [line for fix in report["fixes"] for line in fix["lines"]]


def follow(cluster, commands):
    """Types the suggested commands into a shell."""
    script = "\n".join([f"cd {cluster.folder}", *commands])
    cluster.run("bash", "-e", "-o", "pipefail", "-c", script)
