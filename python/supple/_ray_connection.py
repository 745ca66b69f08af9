"""Joins a Ray cluster, or starts one that only this machine can reach."""

from __future__ import annotations

import atexit
import contextlib
import functools
import os
import shutil
import site
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import ray
import ray.util.client

#: For a node on this machine. Ray asks a cloud's metadata service about the TPUs that it finds.
LOCAL_NODE: dict[str, Any] = {"include_dashboard": False, "num_gpus": 0, "resources": {"TPU": 0}}

_LOOPBACK = "127.0.0.1"

#: The address by which `connect` joined, since Ray tells only that of the cluster's head.
_joined_by: dict[tuple[str, str], str] = {}


def connect(address: str | None) -> None:
    """Does nothing if this process is connected already, unless that is to another cluster."""
    if ray.is_initialized():
        if address not in (None, "auto", "local") and not _is_connected_to(str(address)):
            raise ValueError(
                f"Ray is connected elsewhere than {address}: call ray.shutdown() first"
            )
    elif address is None or address == "local":
        with local_only():
            ray.init("local", **LOCAL_NODE)
        if not _connection()[0].startswith(f"{_LOOPBACK}:"):
            ray.shutdown()
            raise RuntimeError("this release of Ray cannot be kept to loopback: pass an address")
    else:
        ray.init(address)
        _joined_by[_connection()] = address


@contextlib.contextmanager
def local_only() -> Iterator[None]:
    """Ray's processes that start within this listen on loopback, and contact no other host.

    Start each node with LOCAL_NODE.
    """
    changes = {
        "HOME": str(_home()),
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "nowhere",  # or it would report that reports are off
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on every system, despite its name
    }
    # This process read the last of those when it imported Ray, so it is given the address itself.
    own_address = mock.patch.object(ray.util, "get_node_ip_address", return_value=_LOOPBACK)
    before = {name: os.environ.get(name) for name in changes}
    os.environ.update(changes)
    try:
        with own_address:
            yield
    finally:
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


@functools.cache
def _home() -> Path:
    """With usage reports and the dashboard off, Ray still asks three clouds' metadata services
    where it runs, unless the home folder has a cluster's configuration."""
    home = Path(tempfile.mkdtemp(prefix="supple-ray-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return home


def _connection() -> tuple[str, str]:
    context = ray.get_runtime_context()
    return context.gcs_address, context.get_job_id()


def _is_connected_to(address: str) -> bool:
    connection = _connection()
    joined_by = _joined_by.get(connection, "")
    if address == joined_by:
        return True
    as_client = ray.util.client.num_connected_contexts() > 0  # type: ignore[no-untyped-call]
    if "://" in address:
        # Of a client that the program connected itself, the address cannot be known.
        return as_client and (not joined_by or bool(_endpoints(address) & _endpoints(joined_by)))
    asked = _endpoints(address)
    if not as_client:  # to Ray, loopback stands for this node's own address
        own = ray.util.get_node_ip_address()  # type: ignore[no-untyped-call]
        asked |= {(own, port) for ip, port in asked if ip == _LOOPBACK}
    return bool(asked & _endpoints(connection[0]))


def _endpoints(address: str) -> set[tuple[Any, int | None]]:
    """Each IP address of its host, with its port."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    try:
        found = socket.getaddrinfo(parts.hostname, None)
    except socket.gaierror as error:
        raise ValueError(f"cannot find the host of {address}: {error}") from None
    return {(entry[4][0], parts.port) for entry in found}
