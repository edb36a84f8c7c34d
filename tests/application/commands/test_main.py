"""What every command does alike."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version

import pytest
from typer.main import get_command

from stream_monitor.cli import app
from stream_monitor.extract.fields import Fields
from textdrift import MonitorSettings


def test_version(cli):
    assert cli("--version").stdout == f"textdrift {version('textdrift')}\n"


def test_start_up_imports_nothing_heavy():
    code = "import sys, stream_monitor.cli; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "typer" in loaded
    assert not loaded & {"textdrift", "numpy", "confluent_kafka", "pyarrow"}


def test_scan_imports_only_what_it_uses(cli, corpus_baseline, corpus, save):
    traced = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    result = cli("scan", corpus_baseline, save(corpus.held_out), env=traced)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0 and "numpy" in loaded
    assert not loaded & {"rich", "confluent_kafka", "pyarrow.parquet", "dateutil", "yaml", "jinja2", "onnxruntime"}


def test_help_shows_the_librarys_defaults(cli):
    text, defaults = " ".join(cli("scan", "--help").stdout.split()), MonitorSettings(false_alarm_every=None)
    assert f"or {defaults.texts_per_false_alarm(None):,}, whichever" in text
    assert f"default: ({defaults.texts_per_false_alarm(10**6) // 10**6}d or" in text
    assert f"default: ({defaults.min_share})" in text


def test_missing_and_damaged_files(cli, refusal, corpus_baseline, save, tmp_path):
    file, damaged = save(["hello"]), tmp_path / "damaged.baseline"
    damaged.write_bytes(corpus_baseline.read_bytes()[:-100])
    assert "nowhere.csv: No such file" in refusal(cli("score", corpus_baseline, tmp_path / "nowhere.csv"))
    assert "matches no file" in refusal(cli("scan", corpus_baseline, tmp_path / "*.csv"))
    assert "damaged" in refusal(cli("score", damaged, file))
    assert "not a textdrift baseline" in refusal(cli("scan", file, corpus_baseline))


@pytest.mark.parametrize("command", ["fit", "score", "scan", "compare", "sample", "report", "check", "run"])
def test_every_command_has_the_reading_options(command):
    options = {name for parameter in get_command(app).commands[command].params for name in parameter.opts}
    assert {f"--{name.replace('_', '-')}" for name in Fields.__struct_fields__} - options <= {"--label-field"}


def test_a_closed_pipe_is_quiet(cli_command, corpus_baseline, corpus, save):
    command = [*cli_command, "score", corpus_baseline, save(corpus.held_out * 20), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b'{"row":0')
        process.stdout.close()
        assert process.stderr.read() == b""


def test_ctrl_c_is_quiet(cli_command, corpus_baseline, corpus, save):
    with subprocess.Popen(
        [*cli_command, "score", corpus_baseline, save(corpus.held_out * 20), "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=120)[1], process.returncode) == (b"", 130)


def test_a_terminal_gets_a_progress_bar_and_the_results_stay_clean(cli, json_lines, corpus_baseline, corpus, save):
    screen, terminal = pty.openpty()
    result = cli(
        *("score", corpus_baseline, save(corpus.held_out), "--json"),
        capture_output=False,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    )
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how a terminal reports its end
        while chunk := os.read(screen, 1 << 16):
            shown += chunk
    os.close(screen)
    assert b"Scoring" in shown
    assert len(json_lines(result)) == len(corpus.held_out)
