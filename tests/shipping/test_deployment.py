import contextlib
import json
import os
import re
import subprocess
import textwrap
import time
import urllib.parse

import pytest

import harmonium
from support.programs import BIN, ROOT, Daemon, certificate, fetch, free_port, tool

DEPLOY = ROOT / "deploy"
TORUS = ROOT / "examples/torus.maxcut"


def program(name):
    return tool(name) or pytest.skip(f"{name} is not installed")


def run(name, *arguments, **options):
    return subprocess.run(
        [program(name), *arguments], capture_output=True, text=True, check=False, **options
    )


def output(name, *arguments, **options):
    done = run(name, *arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextlib.contextmanager
def running(name, *arguments):
    with subprocess.Popen([program(name), *arguments], stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def test_the_alert_rules_pass_their_own_tests():
    output("promtool", "check", "config", DEPLOY / "prometheus/prometheus.yml")
    output("promtool", "test", "rules", DEPLOY / "prometheus/alerts-test.yml")


def test_every_query_of_the_rules_and_the_dashboard_returns_data(tmp_path):
    rules = re.findall(
        r"expr: (.*) (?:==|>) [\d.]+\n", (DEPLOY / "prometheus/alerts.yml").read_text()
    )
    panels = json.loads((DEPLOY / "grafana/dashboards/harmonium.json").read_text())["panels"]
    waiting = {
        *rules,
        *(t["expr"].replace("$__rate_interval", "1m") for p in panels for t in p["targets"]),
    }
    assert len(rules) == (DEPLOY / "prometheus/alerts.yml").read_text().count("alert:")
    address = f"127.0.0.1:{free_port()}"

    def has_data(query):
        with contextlib.suppress(OSError):
            found = json.loads(
                fetch(f"http://{address}/api/v1/query?query={urllib.parse.quote(query)}")
            )
            return any(series["value"][1] != "NaN" for series in found["data"]["result"])

    with Daemon(tmp_path / "store.db", "--max-message-bytes", "100kB") as server:
        target = {"targets": [f"127.0.0.1:{server.started['metrics_port']}"]}
        job = {"job_name": "harmonium", "scrape_interval": "200ms", "static_configs": [target]}
        (tmp_path / "config").write_text(json.dumps({"scrape_configs": [job]}))
        flags = [f"--config.file={tmp_path}/config", f"--storage.tsdb.path={tmp_path}/data"]
        client = harmonium.Client(server.address)
        with running("prometheus", f"--web.listen-address={address}", *flags):
            deadline = time.monotonic() + 60
            while waiting and time.monotonic() < deadline:
                client.submit(TORUS, work_limit=50).result()
                client.ask({}, ROOT / "examples/sprinkler.uai")
                with pytest.raises(harmonium.HarmoniumError):
                    client.solve(harmonium.tour([[0, 0]] * 10_000))
                waiting = {query for query in waiting if not has_data(query)}
        assert waiting == set()
        output("promtool", "check", "metrics", input=server.metrics_text())


def test_the_proxy_carries_long_streams_and_large_requests(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    seconds = float(os.environ.get("HARMONIUM_PROXY_SECONDS", "1"))
    with Daemon(tmp_path / "store.db", "--trust-proxy=address") as server:
        config = (DEPLOY / "nginx.conf").read_text().replace("harmonium:50051", server.address)
        folders = "".join(
            f"{kind}_temp_path {tmp_path}/{kind};"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        config = config.replace("listen 50051", f"listen {address}").replace(
            "http {", "http {" + folders
        )
        (tmp_path / "nginx.conf").write_text(config)
        own = f"daemon off; master_process off; pid {tmp_path}/pid;"
        with running("nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf", "-g", own):
            client = harmonium.Client(address)
            assert client.submit(TORUS, work_limit=5).result().feasible
            silent = client.solve(TORUS, time_limit=seconds, progress_interval=seconds)
            assert silent.stop_reason == "time_limit"
            assert server.next_log("solved")["caller"] == "ipv4:127.0.0.1"
            points = [[k % 499, k % 503] for k in range(200_000)]
            assert len(client.solve(harmonium.tour(points), work_limit=1).values) == len(points)


@pytest.mark.parametrize("name", ["compose.yaml", "compose-replicas.yaml"])
def test_compose_publishes_on_loopback_and_has_no_default_password(name):
    command = ["docker-compose", "-f", DEPLOY / name, "config", "--format", "json"]
    assert "choose a password" in run(*command, env={}).stderr
    passwords = {"GRAFANA_PASSWORD": "one", "POSTGRES_PASSWORD": "two"}
    services = json.loads(output(*command, env=passwords))["services"].values()
    assert {port["host_ip"] for service in services for port in service.get("ports", [])} == {
        "127.0.0.1"
    }


def test_the_charts_proxy_ends_tls_and_callers_stay_apart_behind_it(tmp_path):
    settings = "access.tlsSecret=t,access.clientCertificates=true,proxy.addresses={127.0.0.1}"
    template = [
        "helm",
        "template",
        DEPLOY / "helm/harmonium",
        "--kube-version",
        "1.30",
        "--set",
        settings,
    ]
    assert "--trust-proxy=certificate" in output(*template)
    config = textwrap.dedent(
        output(*template, "-s", "templates/proxy.yaml").split("nginx.conf: |\n")[1]
    )
    authority, stranger = certificate(tmp_path, "authority"), certificate(tmp_path, "stranger")
    served = certificate(tmp_path, "server", authority)
    address, plain = (f"127.0.0.1:{free_port()}" for _ in range(2))
    flags = ["--trust-proxy=certificate", "--health-listen=127.0.0.1:0"]
    with Daemon(tmp_path / "store.db", *flags) as server:
        for old, new in {
            "/tmp/": f"{tmp_path}/",
            "127.0.0.1:50051": address,
            "127.0.0.1:50052": plain,
            "127.0.0.1:50061": server.address,
            "127.0.0.1:50062": f"127.0.0.1:{server.started['health_port']}",
            "/secrets/tls/tls.crt": served[0],
            "/secrets/tls/tls.key": served[1],
            "/secrets/tls/ca.crt": authority[0],
        }.items():
            config = config.replace(old, str(new))
        (tmp_path / "nginx.conf").write_text(config)

        def caller(name, signer=authority, **options):
            cert, key = certificate(tmp_path, name, signer) if name else (None, None)
            return harmonium.Client(
                address, tls_ca=authority[0], tls_cert=cert, tls_key=key, **options
            )

        own = "daemon off; master_process off;"
        with running("nginx", "-e", "stderr", "-c", tmp_path / "nginx.conf", "-g", own):
            for name, known_as in (("planning", "planning"), ("server-3", "127.0.0.1")):
                job = caller(name).submit(TORUS, work_limit=5)
                assert job.result().feasible
                job.client.solve(TORUS, work_limit=1)
                assert server.next_log("solved")["caller"] == known_as
            with pytest.raises(harmonium.HarmoniumError, match="no such job"):
                caller("billing").job(job.id).get()
            with pytest.raises(harmonium.HarmoniumError):
                caller("planning", stranger, retry_seconds=0).solve(TORUS)
            posing = caller(None)
            pem = urllib.parse.quote((tmp_path / "server-3.pem").read_text())
            posing._metadata = [("x-client-certificate", pem)]
            with pytest.raises(harmonium.HarmoniumError, match="needs a client certificate"):
                posing.job(job.id).get()
            assert subprocess.check_output([BIN / "harmonium", "health", "--server", plain])


def test_the_image_has_the_licence_of_each_library(tmp_path):
    subprocess.run([DEPLOY / "stage-image", tmp_path], check=True)
    packages = {path.parent.name for path in tmp_path.glob("usr/share/doc/*/copyright")}
    assert {"libc6", "libpq5", "libsqlite3-0", "libcadical-dev"} <= packages
    assert (tmp_path / "usr/share/common-licenses/Apache-2.0").exists()


def test_the_chart_renders_and_refuses_what_is_unsafe():
    chart = DEPLOY / "helm/harmonium"
    template = ["helm", "template", "solver", chart, "--kube-version", "1.30", "--set"]
    assert "access.tokensSecret" in run(*template, "replicas=1").stderr
    for several in ("replicas=2", "autoscaling.enabled=true"):
        assert "can't share SQLite" in run(*template, f"access.tokensSecret=t,{several}").stderr
    assert "access.tlsSecret" in run(*template, "access.tokensSecret=t").stderr
    assert "PersistentVolumeClaim" in output(*template, "access.tokensSecret=t,access.tlsSecret=s")
    full = "access.tlsSecret=t,access.clientCertificates=true,store.postgresSecret=p,"
    full += "autoscaling.enabled=true,serviceMonitor.enabled=true,serviceMonitor.labels.a=b,"
    full += "store.postgresCaSecret=authority"
    assert "PGSSLROOTCERT" in output(*template, full)
    output("helm", "lint", "--strict", chart, "--kube-version", "1.30", "--set", full)
    kinds = {
        "ConfigMap",
        "Deployment",
        "Service",
        "ServiceMonitor",
        "PodDisruptionBudget",
        "HorizontalPodAutoscaler",
    }
    assert set(re.findall(r"^kind: (\w+)", output(*template, full), re.MULTILINE)) == kinds
