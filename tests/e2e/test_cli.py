import bz2
import gzip
import json
import lzma
import os
import pty
import re
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from conftest import BIN, EXAMPLES, harmonium, refusal, solve, start_endless_solve

TORUS = EXAMPLES / "torus.maxcut"
TRIANGLE = b"3 3\n1 2 1\n2 3 2\n1 3 4\n"


def cut_of(values):
    rows = [line.split() for line in TORUS.read_text().splitlines() if not line.startswith("#")]
    return sum(int(w) for i, j, w in rows[1:] if values[int(i) - 1] != values[int(j) - 1])


def test_text_output_has_the_cut_and_plain_progress_lines():
    done = harmonium("solve", TORUS, "--work-limit", 20, "--seed", 0)
    expected = solve(TORUS, "--work-limit", 20, "--seed", 0)
    assert done.stdout.split()[:2] == ["cut", str(cut_of(expected["solution"]["values"]))]
    assert "best" in done.stderr
    assert "\x1b" not in done.stderr


def test_a_terminal_gets_one_live_line_with_a_sparkline():
    ours, theirs = pty.openpty()
    command = [BIN / "harmonium", "solve", TORUS, "--work-limit", "20"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode(errors="replace")
    assert shown.startswith("\r")
    assert "▁" in shown
    assert shown.count("\n") <= 1


def test_json_keeps_zeros_and_the_protos_own_names(tmp_path):
    (tmp_path / "empty.mc").write_text("0 0\n")
    result = solve(tmp_path / "empty.mc", "--seed", 0)
    assert (result["status"], result["stop_reason"]) == ("STATUS_OPTIMAL", "STOP_REASON_PROOF")
    assert (result["objective"], result["seed"], result["solution"]["values"]) == (0, "0", [])


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("XZ", lzma), ("bz2", bz2)])
def test_compressed_files_are_read_and_damaged_ones_refused(tmp_path, suffix, module):
    path = tmp_path / f"triangle.rud.{suffix}"
    path.write_bytes(module.compress(TRIANGLE))
    assert solve(path)["objective"] == 6
    path.write_bytes(module.compress(TORUS.read_bytes())[:-200])
    assert harmonium("solve", path).returncode == 1


def test_standard_input():
    done = harmonium("solve", "-", "--format", "maxcut", input=TRIANGLE.decode())
    assert done.stdout.split()[:2] == ["cut", "6"]


def test_ctrl_c_prints_the_best_so_far():
    process = start_endless_solve()
    process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate(timeout=30)[0])
    assert process.returncode == 0
    assert result["stop_reason"] == "STOP_REASON_CANCELLED"
    assert result["objective"] == cut_of(result["solution"]["values"])


def test_output_and_json_both_serve_as_warm_starts(tmp_path):
    first = harmonium("solve", TORUS, "--work-limit", 30, "--json", "--output", tmp_path / "cut")
    (tmp_path / "result").write_text(first.stdout)
    cut = cut_of([int(word) for word in (tmp_path / "cut").read_text().split()])
    for start in ("cut", "result"):
        warm = solve(TORUS, "--warm-start", tmp_path / start, "--method", "descent")
        assert warm["objective"] >= cut


def test_the_plot_is_valid_svg_whatever_the_files_name(tmp_path):
    problem = tmp_path / "<b>&'.maxcut"
    problem.write_bytes(TORUS.read_bytes())
    solve(problem, "--work-limit", 30, "--plot", tmp_path / "run.svg")
    svg = ElementTree.parse(tmp_path / "run.svg")
    assert len(svg.findall("{*}polyline")) == 3
    assert svg.find("{*}text").text.startswith("<b>&'.maxcut: cut ")


def test_the_examples_give_their_stated_answers():
    assert solve(EXAMPLES / "partition.qubo")["objective"] == -(58**2)
    guests = solve(EXAMPLES / "two-tables.json")
    assert (guests["status"], guests["objective"]) == ("STATUS_OPTIMAL", -18)
    assert guests["solution"]["labels"][0] == "host=1"


def test_the_classical_methods(tmp_path):
    flip_flop = EXAMPLES / "flip-flop.json"
    (tmp_path / "start").write_text("0 1")
    cycling = solve(flip_flop, "--method", "synchronous", "--warm-start", tmp_path / "start")
    assert [state["values"] for state in cycling["cycle"]] == [[0, 1], [1, 0]]
    sampled = solve("--method", "sampling", "--temperature", 1, flip_flop, "--samples", 7)
    assert len(sampled["samples"]) == 7
    flags = "--method boltzmann --rule metropolis --schedule piecewise --temperature 3,1,0"
    assert solve(flip_flop, *flags.split(), "--sweeps", 50)["objective"] == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "FILE is required"),
        (["problem.txt"], 2, "--format"),
        ([TORUS, "--format", "rudy"], 2, "maxcut"),
        ([TORUS, "--time-limit", "soon"], 2, "500ms"),
        ([TORUS, "--seed", "-1"], 2, "--seed"),
        ([TORUS, "--plot", "/no/such/folder/run.svg"], 2, "can't write"),
        ([TORUS, "--output", TORUS], 2, str(TORUS)),
        (["missing.qubo"], 1, "can't read missing.qubo: No such file"),
        ([TORUS, "--format", "qubo"], 1, "torus.maxcut: line 2: expected the header"),
    ],
)
def test_failures_have_their_exit_status_and_cause(arguments, status, message):
    done = harmonium("solve", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr


def test_a_damaged_gzip_file_is_refused(tmp_path):
    packed = gzip.compress(b"2 1\n1 2 7\n", compresslevel=0)
    for damaged in (packed.replace(b"1 2 7", b"1 2 8"), packed[:-6]):
        (tmp_path / "graph.maxcut.gz").write_bytes(damaged)
        assert "damaged" in refusal("solve", tmp_path / "graph.maxcut.gz")


def test_it_loads_none_of_the_libraries_that_would_slow_its_start():
    loaded = subprocess.check_output(["ldd", BIN / "harmonium"], text=True)
    assert "libssl" in loaded
    assert not re.findall(r"lib(?:grpc|absl|protobuf|icu|pq|sqlite|prometheus|spdlog)\S*", loaded)
