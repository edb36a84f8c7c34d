import re
import signal
import subprocess
from urllib.request import urlopen

from tests.support.site import until


def test_calm_days_and_then_two_incidents(cli):
    result = cli("demo", "--metrics-port", 0)
    assert result.returncode == 0, result.stderr
    calm, _, eventful = result.stdout.partition("4. Playing a day with")
    assert "no drift. Open incidents: none." in calm
    assert "started" not in calm
    assert eventful.count("Incident started") == 2
    (still_open,) = re.findall("Open incidents: (.*)", eventful)
    first, second = re.findall('"(.*?)"', still_open)
    assert "recall" in first
    assert "battery" in first
    assert "breach" in second


def test_the_live_page_is_served_until_ctrl_c(cli_command, tmp_path):
    command, log = [*cli_command, "demo", "--keep-running", "--port", "0", "--metrics-port", "0"], tmp_path / "log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output) as demo:
        try:
            until(lambda: "5. Going on" in log.read_text(), "the simulated days", seconds=240)
            (address,) = re.findall(r"Live page: (\S+)", log.read_text())
            until(lambda: b"breach" in urlopen(f"{address}monitors/support").read(), "the incident on the page")
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
