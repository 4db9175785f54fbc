from harness.node_fixtures import *  # noqa: F403
