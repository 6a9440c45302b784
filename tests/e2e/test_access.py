import json
import os

import pytest

from conftest import AT_ONCE, EXAMPLES, answer, eventually, harmonium, refusal
from support.programs import certificate

PROBLEM = EXAMPLES / "flip-flop.json"


def using(paths):
    return ["--tls-cert", paths[0], "--tls-key", paths[1]]


def holding(token):
    return {"env": os.environ | {"HARMONIUM_TOKEN": token}}


def test_tokens_keep_callers_apart_and_reload(start, tmp_path):
    tokens = tmp_path / "tokens"
    tokens.write_text("# Who may call\r\nplanning first-secret\r\nbilling second-secret\r\n")
    server = start("--tokens", tokens)
    at = ["--server", server.address]
    assert "needs a bearer token" in refusal("solve", PROBLEM, *at)
    assert "not valid" in refusal("list", *at, **holding("guess"))
    assert harmonium("health", *at).stdout == "SERVING\n"
    job = answer("submit", PROBLEM, *at, **holding("first-secret"))["id"]
    answer("model", "create", "m", EXAMPLES / "circuit.json", *at, **holding("first-secret"))
    for command in ("get", "watch", "cancel", "delete"):
        assert "no such job" in refusal(command, job, *at, **holding("second-secret"))
    assert "no model" in refusal("complete", "--model", "m", *at, **holding("second-secret"))

    tokens.write_text("planning third-secret\nslip-secret\n")
    eventually(lambda: harmonium("get", job, *at, **holding("third-secret")).returncode == 0)
    assert "not valid" in refusal("get", job, *at, **holding("first-secret"))
    assert "line 2" in server.next_log("tokens_faulty")["error"]
    assert "secret" not in str(server.log) + server.metrics_text()


def test_mutual_tls_names_callers_and_certificates_reload(start, tmp_path):
    authority, stranger = certificate(tmp_path, "authority"), certificate(tmp_path, "stranger")
    served = certificate(tmp_path, "server", authority)
    server = start(
        *using(served), "--tls-client-ca", authority[0], "--health-listen", "127.0.0.1:0"
    )
    at = ["--server", server.address, "--tls-ca", authority[0]]
    planning, billing = (
        using(certificate(tmp_path, name, authority)) for name in ("planning", "billing")
    )
    job = answer("submit", PROBLEM, *at, *planning)["id"]
    assert answer("watch", job, *at, *planning)["status"] == "STATUS_OPTIMAL"
    assert "no such job" in refusal("get", job, *at, *billing)
    assert "needs a client certificate" in refusal("solve", PROBLEM, *at)
    refusal("get", job, *at, *using(certificate(tmp_path, "planning", stranger)), *AT_ONCE)
    refusal("health", "--server", server.address)
    answer("health", *at)
    plain = ["--server", f"127.0.0.1:{server.started['health_port']}"]
    answer("health", *plain)
    refusal("solve", PROBLEM, *plain)

    for new, old in zip(certificate(tmp_path, "server-2", stranger), served, strict=True):
        new.replace(old)
    eventually(
        lambda: (
            harmonium("health", "--server", server.address, "--tls-ca", stranger[0]).returncode == 0
        )
    )


def test_a_faulty_certificate_or_key_leaves_the_old_pair_in_use(start, tmp_path):
    authority = certificate(tmp_path, "authority")
    served, other = (certificate(tmp_path, name, authority) for name in ("server", "server-2"))
    server = start(*using(served))
    at = ["--server", server.address, "--tls-ca", authority[0]]
    for path, text, flag in [
        (served[1], "", "--tls-key"),
        (served[1], other[1].read_text(), "--tls-key"),
        (served[0], "", "--tls-cert"),
    ]:
        path.write_text(text)
        assert flag in server.next_log("certificates_faulty")["error"]
        answer("health", *at)
    other[0].replace(served[0])
    server.next_log("certificates_changed")
    answer("health", *at)
    # A call without TLS makes gRPC log a failed handshake.
    refusal("health", "--server", server.address)
    assert server.next_log("library")["library"] == "grpc"
    assert all(json.loads(line)["event"] for line in server.log)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--listen", "0.0.0.0:0"], "--allow-unauthenticated"),
        (["--listen", "[::]:0"], "--allow-unauthenticated"),
        (["--listen", "0.0.0.0:0", "--tokens", "/dev/null"], "--allow-plain-tokens"),
        (["--listen", "0.0.0.0:0", "--trust-proxy", "certificate"], "pose as the proxy"),
        (["--tls-cert", PROBLEM, "--tls-key", PROBLEM], "--tls-cert"),
        (["--tokens", "/nonexistent"], "--tokens"),
        (["--store", "postgresql://127.0.0.1:secret/rest@127.0.0.1:1/db"], "--store"),
        (["--store", "host=127.0.0.1 password=secret"], "--store"),
        (["--store", "mysql://user:secret@127.0.0.1/db"], "--store"),
    ],
)
def test_an_unsafe_or_broken_setting_refuses_to_start(start, flags, cause):
    server = start(*flags)
    assert cause in server.started["error"]
    assert "secret" not in server.started["error"]
    assert server.process.wait() == 1


def test_a_database_on_another_host_must_prove_who_it_is(start, postgres):
    # The name is never looked up, and the connection stays on loopback.
    elsewhere = postgres.url.replace("127.0.0.1", "database.invalid") + "?hostaddr=127.0.0.1"
    refusing = start("--store", elsewhere)
    # The line may come before or after the one that says it is listening.
    assert "SSL" in eventually(lambda: [line for line in refusing.log if "store_failed" in line])[0]
    server = start("--store", elsewhere + "&sslmode=disable")
    assert answer("submit", PROBLEM, "--server", server.address)["id"]
