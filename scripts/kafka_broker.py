"""A real single-node Apache Kafka broker (KRaft) on loopback, for tests and benchmarks.

python scripts/kafka_broker.py fetch             download the jars with Maven, once
python scripts/kafka_broker.py start [TOPIC...]  run a broker until Ctrl-C, and print its address
"""

import argparse
import contextlib
import itertools
import logging
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Self

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient, NewTopic

POM = Path(__file__).with_name("broker") / "pom.xml"
POLICY = POM.with_name("HostedPolicy.java")
JARS = Path(__file__).parents[1] / ".cache" / "kafka"
JAVA = ["java", "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
STORE_PASSWORD = "test-only"


def unavailable() -> str | None:
    """Say why no broker can be started here, or return None."""
    if shutil.which("java") is None:
        return "the real broker needs Java 17 or later"
    if not any(JARS.glob("kafka_*.jar")):
        return "the real broker needs its jars: run `python scripts/kafka_broker.py fetch`"
    return None


def fetch() -> None:
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={JARS}"]
    shutil.rmtree(JARS, ignore_errors=True)
    subprocess.run(["mvn", "--quiet", "--batch-mode", "--file", POM, *goal], check=True)


# Below the range that Linux gives to outgoing connections, and four apart, since workers serve on the next ports.
# A port is free until its server starts, so tests that run side by side each have ports of their own.
_TESTER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = range(12_000, 32_000, 4)[_TESTER :: int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))]
_turns = itertools.count(secrets.randbelow(len(_PORTS)))


def free_port() -> int:
    for turn in itertools.islice(_turns, len(_PORTS)):
        port = _PORTS[turn % len(_PORTS)]
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


class Broker:
    """`address` is plain and may do anything. `secure_address` needs TLS, a SASL login and ACLs."""

    def __init__(self, directory: Path, *, hosted: bool = False) -> None:
        """With `hosted`, which needs `javac`, it restricts topic settings as HostedPolicy.java describes."""
        self.directory, self.hosted = directory, hosted
        self._java = [*JAVA, "-cp", f"{JARS / '*'}{os.pathsep}{directory}"]
        if hosted:
            subprocess.run(["javac", "-proc:none", "-cp", JARS / "*", "-d", directory, POLICY], check=True)
        self.address, self.secure_address, self._controller = (f"127.0.0.1:{free_port()}" for _ in range(3))
        self.certificate = directory / "broker.pem"
        self._properties = directory / "server.properties"
        self._make_certificate()
        self._properties.write_text("".join(f"{name}={value}\n" for name, value in self._settings().items()))
        storage = ["kafka.tools.StorageTool", "format", "--standalone", "-t", "dGV4dGRyaWZ0LXRlc3RzIQ"]
        subprocess.run([*self._java, *storage, "-c", self._properties], check=True, capture_output=True)

    def _make_certificate(self) -> None:
        keytool = ["keytool", "-alias", "broker", "-keystore", self.directory / "broker.p12"]
        keytool += ["-storepass", STORE_PASSWORD]
        create = ["-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "SAN=ip:127.0.0.1,dns:localhost"]
        for step in (create, ["-exportcert", "-rfc", "-file", self.certificate]):
            subprocess.run([*keytool, *step], check=True, capture_output=True)

    def _settings(self) -> dict[str, object]:
        listeners = f"PLAINTEXT://{self.address},SECURE://{self.secure_address},CONTROLLER://{self._controller}"
        security = "org.apache.kafka.common.security"
        policies = ("create.topic.policy.class.name", "alter.config.policy.class.name") if self.hosted else ()
        return {
            **dict.fromkeys(policies, POLICY.stem),
            "process.roles": "broker,controller",
            "node.id": 1,
            "log.dirs": self.directory / "data",
            "listeners": listeners,
            "advertised.listeners": listeners,
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name": "PLAINTEXT",
            "controller.listener.names": "CONTROLLER",
            "controller.quorum.bootstrap.servers": self._controller,
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 2,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "auto.create.topics.enable": "false",
            "log.cleaner.dedupe.buffer.size": 8 << 20,
            "log.retention.ms": -1,
            "log.retention.check.interval.ms": 2_000,
            "log.initial.task.delay.ms": 0,
            "ssl.keystore.location": self.directory / "broker.p12",
            "ssl.keystore.type": "PKCS12",
            "ssl.keystore.password": STORE_PASSWORD,
            "sasl.enabled.mechanisms": "SCRAM-SHA-512,PLAIN,OAUTHBEARER",
            "listener.name.secure.scram-sha-512.sasl.jaas.config": f"{security}.scram.ScramLoginModule required;",
            "listener.name.secure.plain.sasl.jaas.config": (
                f'{security}.plain.PlainLoginModule required user_plain="{STORE_PASSWORD}";'
            ),
            "listener.name.secure.oauthbearer.sasl.jaas.config": (
                f'{security}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
            ),
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
        }

    def start(self) -> None:
        """Start, or start again with the same data and ports, and wait until the broker answers."""
        log = self.directory / "broker.log"
        command = [*self._java, "kafka.Kafka", self._properties]
        with log.open("a") as output:
            self._process = subprocess.Popen(command, stdout=output, stderr=output)
        silent = logging.Logger("broker", logging.CRITICAL)
        admin = AdminClient({"bootstrap.servers": self.address, "reconnect.backoff.max.ms": 500}, logger=silent)
        deadline = time.monotonic() + 180
        while self._process.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(KafkaException):
                if admin.list_topics(timeout=1).brokers:
                    return
        self.kill()
        raise RuntimeError(f"the broker did not start:\n{log.read_text()[-3000:]}")

    def stop(self) -> None:
        self._process.terminate()
        self.wait()

    def kill(self) -> None:
        self._process.kill()
        self.wait()

    def wait(self) -> None:
        self._process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["fetch", "start"])
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help="to create, with 4 partitions each")
    arguments = parser.parse_args()
    if arguments.action == "fetch":
        fetch()
    elif reason := unavailable():
        parser.error(reason)
    else:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # or Java would outlive this process
        with (
            contextlib.suppress(KeyboardInterrupt),
            tempfile.TemporaryDirectory() as directory,
            Broker(Path(directory)) as broker,
        ):
            admin = AdminClient({"bootstrap.servers": broker.address})
            for topic in arguments.topics:
                admin.create_topics([NewTopic(topic, 4)])[topic].result()
            print(broker.address, flush=True)
            broker.wait()


if __name__ == "__main__":
    main()
