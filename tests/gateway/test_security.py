import socket
import ssl
import subprocess
from base64 import b64encode
from contextlib import ExitStack

import confluent_kafka
import pytest
from confluent_kafka.admin import AdminClient

from kafkasim.errors import InputError
from kafkasim.gateway import sasl
from kafkasim.gateway.security import ListenerSpec, Security, read_listeners, read_tls, read_users
from kafkasim.testing import Cluster
from tests.gateway.raw import Raw, framed
from tests.programs import require
from tests.serving import PATIENCE, wait_until

PASSWORD = '"tüt=#,x" '


@pytest.fixture(scope="module")
def pem(tmp_path_factory):
    """Self-signed certificates and their keys, as `pem("server.key")`."""
    folder = tmp_path_factory.mktemp("pem")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=localhost"
    request += " -addext subjectAltName=IP:127.0.0.1"
    for name, lock in ("server", "-nodes"), ("client", "-nodes"), ("locked", "-passout pass:abcd"):
        arguments = f"{request} {lock} -keyout {name}.key -out {name}.crt".split()
        subprocess.run([require("openssl"), *arguments], cwd=folder, check=True)
    return lambda name: str(folder / name)


@pytest.fixture(scope="module")
def secured(pem):
    with Cluster(
        {"topics": {"orders": {}}},
        users={"ada,l": PASSWORD},
        tls_cert=pem("server.crt"),
        tls_key=pem("server.key"),
        tls_client_ca=pem("client.crt"),
        listeners=["sasl_plaintext", "SSL", "PLAINTEXT"],
    ) as cluster:
        yield cluster
        everything = cluster.log() + str(cluster.report()) + str(cluster._process.args)
        assert "=#,x" not in everything and "wrong-one" not in everything
        assert '"level": "error"' not in cluster.log()


@pytest.fixture
def connect(secured):
    with ExitStack() as stack:
        yield lambda protocol: stack.enter_context(Raw(secured.listeners[protocol].split(",")[0]))


def settings(cluster, pem, mechanism, password=PASSWORD):
    return {
        "bootstrap.servers": cluster.bootstrap_servers,
        "security.protocol": cluster.security_protocol,
        "sasl.mechanism": mechanism,
        "sasl.username": "ada,l",
        "sasl.password": password,
        "ssl.ca.location": pem("server.crt"),
        "ssl.certificate.location": pem("client.crt"),
        "ssl.key.location": pem("client.key"),
    }


@pytest.mark.parametrize("mechanism", sasl.MECHANISMS)
def test_a_client_logs_in_over_tls_and_writes(secured, pem, mechanism):
    assert secured.security_protocol == "SASL_SSL"
    producer, results = confluent_kafka.Producer(settings(secured, pem, mechanism)), []
    producer.list_topics("orders", PATIENCE)
    producer.produce("orders", b"x", on_delivery=lambda error, _: results.append(error))
    producer.flush(PATIENCE)
    assert results == [None]


@pytest.mark.parametrize(
    ("mechanism", "text"),
    [("PLAIN", "Invalid username or password"), ("SCRAM-SHA-512", "due to invalid credentials")],
)
def test_a_wrong_password_gets_kafkas_error(secured, pem, mechanism, text):
    errors = []
    admin = AdminClient(settings(secured, pem, mechanism, "wrong-one"), error_cb=errors.append)
    wait_until(lambda: admin.poll(0) and text in str(errors))
    assert confluent_kafka.KafkaError._AUTHENTICATION in [error.code() for error in errors]
    wait_until(lambda: text in secured.log())


def test_nothing_is_served_before_the_login_or_after_a_failed_one(connect):
    raw = connect("SASL_PLAINTEXT")
    assert raw.call("ApiVersions")["error_code"] == 0
    raw.send("Metadata", topics=None)
    assert raw.next_frame() is None

    raw = connect("SASL_PLAINTEXT")
    raw.call("SaslHandshake", mechanism="PLAIN")
    raw.send("Metadata", topics=None)
    assert raw.next_frame() is None

    raw = connect("SASL_PLAINTEXT")
    raw.call("SaslHandshake", mechanism="PLAIN")
    assert raw.call("SaslAuthenticate", auth_bytes=b"\0nobody\0wrong-one")["error_code"] == 58
    assert raw.next_frame() is None

    raw = connect("SASL_PLAINTEXT")
    refusal = raw.call("SaslHandshake", mechanism="GSSAPI")
    assert refusal == {"error_code": 33, "mechanisms": list(sasl.MECHANISMS)}
    assert raw.next_frame() is None


def test_each_listener_names_its_own_ports(secured, connect):
    old = connect("SASL_PLAINTEXT")
    old.call("SaslHandshake", 0, mechanism="PLAIN")
    old.socket.sendall(framed(b"\0ada,l\0" + PASSWORD.encode()))
    assert old.next_frame() == b""
    for protocol, raw in ("SASL_PLAINTEXT", old), ("PLAINTEXT", connect("PLAINTEXT")):
        brokers = raw.call("Metadata", topics=[])["brokers"]
        named = {f"{broker['host']}:{broker['port']}" for broker in brokers}
        assert named == set(secured.listeners[protocol].split(","))


def test_tls_ports_refuse_plaintext_and_clients_without_a_certificate(secured, connect, pem):
    raw = connect("SSL")
    raw.send("ApiVersions")
    wait_until(lambda: "this port needs security.protocol=SSL" in secured.log())
    context = ssl.create_default_context(cafile=pem("server.crt"))
    address = raw.socket.getpeername()
    with context.wrap_socket(socket.create_connection(address), server_hostname=address[0]):
        wait_until(lambda: "PEER_DID_NOT_RETURN_A_CERTIFICATE" in secured.log())


@pytest.mark.parametrize(
    "final", [b"", b"c=biws,r=NONCE,p=*", b"c=biws,r=NONCE,p=", b"c=biws,r=x,p=" + b64encode(b"x")]
)
def test_a_malformed_scram_proof_is_refused(final):
    login = sasl.Login({"ada": "secret"})
    login.choose("SCRAM-SHA-256", bare_tokens=False)
    nonce = login.evaluate(b"n,,n=ada,r=abc").split(b",")[0][2:]
    with pytest.raises(sasl.LoginRefused, match="invalid credentials"):
        login.evaluate(final.replace(b"NONCE", nonce))
    assert login.stage is sasl.Stage.FAILED


def test_a_users_file_is_read_as_people_save_it(tmp_path):
    (file := tmp_path / "users").write_bytes(b'\xef\xbb\xbfada = a=b\r\n\r\n# x\r\nbob="c d "\r\n')
    assert read_users(["cy=007"], str(file)) == {"cy": "007", "ada": "a=b", "bob": "c d "}


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"a=b\nhunter2\n", "line 2: must be NAME=PASSWORD"),
        (b"hunter2=\n", "line 1: must be NAME=PASSWORD"),
        (b"a=b\n\na=hunter2", "line 3: names a user a second time"),
        (b"# a=hunter2\n", "names no user"),
        ("a=hunter2".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_users_file_is_refused_without_quoting_it(tmp_path, content, problem):
    (file := tmp_path / "users").write_bytes(content)
    with pytest.raises(InputError, match=problem) as refusal:
        read_users([], str(file))
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        (("server.crt", "client.key", None), "--tls-key: is not the key"),
        (("server.crt", None, None), "--tls-cert: must be a PEM certificate"),
        (("locked.crt", "locked.key", None), "--tls-key: is encrypted"),
        (("server.crt", "absent", None), "--tls-key: cannot read"),
        (("server.crt", "server.key", "client.key"), "--tls-client-ca: holds no"),
        ((None, "server.key", None), "without --tls-cert"),
    ],
)
def test_bad_certificates_are_refused(pem, files, problem):
    with pytest.raises(InputError, match=problem):
        read_tls(*(name and pem(name) for name in files))


@pytest.mark.parametrize(
    ("text", "problem"),
    [("SSL:1", "needs a certificate"), ("SASL_PLAINTEXT", "already"), ("tls:1", "one of")],
)
def test_bad_listeners_are_refused(text, problem):
    with pytest.raises(InputError, match=problem):
        read_listeners(ListenerSpec(Security({"a": "b"}), 0), [text])
