"""Both clients against a stand-in that fails as a stopping server and a proxy do."""

import asyncio
import collections
import concurrent.futures
import subprocess

import grpc
import pytest

import harmonium
from harmonium.v1 import job_pb2, model_pb2
from support.programs import BIN, ROOT

TORUS = ROOT / "examples/torus.maxcut"
ENDED = job_pb2.Job(id="j", state="STATE_SUCCEEDED", result={"status": "STATUS_FEASIBLE"})
ANSWERS = {
    "WatchJob": job_pb2.WatchJobResponse(job=ENDED),
    "ListJobs": job_pb2.ListJobsResponse(),
    "ListModels": model_pb2.ListModelsResponse(),
    "GetModel": model_pb2.Model(),
}


class Flaky(grpc.GenericRpcHandler):
    """Fails the first call of each method."""

    def __init__(self, code):
        self.code = code
        self.requests = collections.defaultdict(list)

    def service(self, details):
        method = details.method.rpartition("/")[2]

        def answer(request, context):
            self.requests[method].append(request)
            if len(self.requests[method]) == 1:
                context.abort(self.code, "try again later")
            if method == "DeleteJob":
                context.abort(grpc.StatusCode.NOT_FOUND, "there is no such job")
            return ANSWERS.get(method, ENDED).SerializeToString()

        return grpc.unary_unary_rpc_method_handler(answer)


def with_python(address):
    client = harmonium.Client(address)
    job = client.submit(TORUS)
    assert job.result().feasible
    job.get(), job.cancel(), job.delete(), [*client.jobs()], [*client.models()], client.model("m")
    with pytest.raises(harmonium.HarmoniumError):
        client.delete_model("m")


def with_asyncio(address):
    async def main():
        async with harmonium.AsyncClient(address) as client:
            job = await client.submit(TORUS)
            assert (await job.result()).feasible
            await job.get(), await job.cancel(), await job.delete(), await client.model("m")
            assert [each async for each in client.jobs()] == []
            assert [each async for each in client.models()] == []
            with pytest.raises(harmonium.HarmoniumError):
                await client.delete_model("m")

    asyncio.run(main())


def with_the_command_line(address):
    def status(*words):
        return subprocess.run(
            [BIN / "harmonium", *words, "--server", address], check=False
        ).returncode

    commands = [[name, "j"] for name in ("watch", "get", "cancel", "delete")]
    for words in (["submit", TORUS], *commands, ["list"], ["model", "list"], ["model", "get", "m"]):
        assert status(*words) == 0
    assert status("model", "delete", "m") == 1


@pytest.mark.parametrize("calls", [with_python, with_asyncio, with_the_command_line])
@pytest.mark.parametrize("code", ["CANCELLED", "INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED"])
def test_every_call_that_is_safe_to_repeat_is_repeated(calls, code):
    flaky = Flaky(grpc.StatusCode[code])
    server = grpc.server(concurrent.futures.ThreadPoolExecutor(2), [flaky])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        calls(f"127.0.0.1:{port}")
    finally:
        server.stop(None)
    assert len(flaky.requests.pop("DeleteModel")) == 1
    assert [first == second for first, second in flaky.requests.values()] == [True] * 8
    assert job_pb2.CreateJobRequest.FromString(flaky.requests["CreateJob"][0]).request_id
