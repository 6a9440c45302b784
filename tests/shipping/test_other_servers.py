"""The command line against stand-ins for servers that misbehave."""

import contextlib
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc

from harmonium.v1.service_pb2 import SolveResponse
from support.programs import BIN, ROOT


def solved_by(solve, *flags):
    method = grpc.unary_stream_rpc_method_handler(
        solve, response_serializer=SolveResponse.SerializeToString
    )
    service = grpc.method_handlers_generic_handler("harmonium.v1.SolverService", {"Solve": method})
    with contextlib.ExitStack() as stack:
        server = grpc.server(stack.enter_context(ThreadPoolExecutor(1)), [service])
        address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        server.start()
        stack.callback(server.stop, None)
        command = [BIN / "harmonium", "solve", ROOT / "examples/capitals.csv", "--server", address]
        return subprocess.run([*command, *flags], capture_output=True, text=True, check=False)


def test_an_older_server_is_named_and_no_route_is_made_up(tmp_path):
    def solve(request, context):
        yield SolveResponse(result={"solution": {"values": [0, 1, 2]}})

    done = solved_by(solve, "--output", tmp_path / "route.csv")
    assert done.returncode != 0 and "the server is older" in done.stderr
    assert not (tmp_path / "route.csv").exists()


def test_a_connection_that_grpc_falsely_gives_up_is_tried_once_more():
    errors = ["last error: UNKNOWN: ipv4:127.0.0.1:1: No such file or directory"] * 3

    def solve(request, context):
        if errors:
            context.abort(grpc.StatusCode.UNAVAILABLE, errors.pop())
        yield SolveResponse(result={"family": "tour"})

    assert solved_by(solve).returncode != 0
    assert solved_by(solve).returncode == 0
