"""Opening the journal on someone else's server."""

import asyncio
import base64
import binascii
import datetime
import ipaddress
import json

import nats
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519

from littletown.services.store.broker import link
from tests.servers import NatsServer, free_port
from tests.services.store.broker.steps import refusal, visit


async def test_a_server_that_is_down_is_named_without_its_password(nats_server):
    nats_server.kill()
    error = await refusal(visit(nats_server.url.replace("//", "//me:hunter2@")))
    assert error.code == "nats-down"
    assert str(error) == f"can't reach NATS at {nats_server.url}: nothing is listening there"


async def test_a_server_that_says_nothing_does_not_hang_us(nats_server, monkeypatch):
    monkeypatch.setattr(link, "TIMEOUT", 0.2)
    nats_server.pause()
    assert "doesn't answer" in str(await refusal(visit(nats_server.url)))


async def test_one_live_server_among_several_is_enough(nats_server):
    assert await visit(f"127.0.0.1:{free_port()}, {nats_server.url}") == 1


async def test_a_server_without_jetstream(program, tmp_path):
    with NatsServer(tmp_path, program=program, jetstream=None) as server:
        assert (await refusal(visit(server.url))).code == "no-jetstream"


async def test_replicas_need_a_cluster(nats_server):
    assert "need a cluster" in str(await refusal(visit(nats_server.url, nats_replicas=3)))
    await visit(nats_server.url)
    assert (await refusal(visit(nats_server.url, nats_replicas=3))).code == "unsafe-stream"


async def test_passwords_and_permissions(program, tmp_path):
    users = """authorization { users: [
        {user: me, password: "p@ss/w,rd"}
        {user: player, password: secret, permissions: {publish: "littletown.api.>"}}
    ]}"""
    with NatsServer(tmp_path, program=program, config=users) as server:
        assert await visit(server.url.replace("//", "//me:p%40ss%2Fw%2Crd@")) == 1
        assert await visit(server.url, nats_user="me", nats_password="p@ss/w,rd") == 2
        for login in ["", "me:secret@", "secret@", "player:secret@"]:
            error = await refusal(visit(server.url.replace("//", f"//{login}")))
            assert error.code == "nats-refused"
            assert "secret" not in str(error)


async def test_a_stream_that_could_drop_records_is_refused(program, tmp_path):
    safe = {"subjects": ["littletown.log.>"], "deny_delete": True, "deny_purge": True}
    changes = {
        "max_age": 3600,
        "max_msgs": 1000,
        "max_bytes": 10**7,
        "max_msgs_per_subject": 100,
        "storage": "memory",
        "retention": "interest",
        "deny_delete": False,
        "deny_purge": False,
        "subjects": ["littletown.log.game.*"],
    }
    with NatsServer(tmp_path, program=program) as server:
        async with await nats.connect(server.url) as client:
            streams = client.jetstream()
            for name, value in changes.items():
                await streams.add_stream(name="LITTLETOWN", **safe | {name: value})
                error = await refusal(visit(server.url))
                assert error.code == "unsafe-stream"
                assert name in str(error)
                await streams.delete_stream("LITTLETOWN")
            await streams.add_stream(name="LITTLETOWN", max_bytes=10**7, discard="new", **safe)
            assert await visit(server.url) == 1


async def test_many_can_make_the_stream_at_once(nats_server):
    results = await asyncio.gather(
        *(visit(nats_server.url) for _ in range(5)), return_exceptions=True
    )
    assert all(isinstance(result, int) or result.code == "overtaken" for result in results)


def certify(folder):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    loopback = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(loopback, False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert.pem", folder / "key.pem"


async def test_tls_both_ways(tmp_path, nats_server):
    cert, key = certify(tmp_path)
    tls = 'tls {cert_file: "cert.pem", key_file: "key.pem", ca_file: "cert.pem", verify: true}'
    with NatsServer(tmp_path, config=tls) as server:
        assert await visit(server.url, nats_ca=cert, nats_cert=cert, nats_key=key) == 1
        assert (await refusal(visit(server.url))).code == "nats-tls"
        assert (await refusal(visit(server.url, nats_ca=key))).code == "bad-setting"
    assert (await refusal(visit(nats_server.url, nats_ca=cert))).code == "nats-tls"


def nkey(prefix, raw):
    body = prefix + raw
    return (
        base64.b32encode(body + binascii.crc_hqx(body, 0).to_bytes(2, "little"))
        .decode()
        .rstrip("=")
    )


class Identity:
    def __init__(self, letter):
        self.key = ed25519.Ed25519PrivateKey.generate()
        self.name = nkey(bytes([(ord(letter) - 65) << 3]), self.key.public_key().public_bytes_raw())

    def vouch(self, other, **claims):
        def encoded(data):
            return base64.urlsafe_b64encode(data).decode().rstrip("=")

        head = {"typ": "JWT", "alg": "ed25519-nkey"}
        body = {"iss": self.name, "sub": other.name, "nats": {"version": 2, **claims}}
        signed = ".".join(encoded(json.dumps(part).encode()) for part in (head, body))
        return f"{signed}.{encoded(self.key.sign(signed.encode()))}"


async def test_a_credentials_file(tmp_path):
    operator, system, account, user = map(Identity, "OAAU")
    free = dict.fromkeys(["subs", "data", "payload"], -1)
    limits = free | dict.fromkeys(["conn", "disk_storage", "streams", "consumer"], -1)
    config = f"""
        operator: "{operator.vouch(operator, type="operator")}"
        system_account: {system.name}
        resolver: MEMORY
        resolver_preload: {{
            {system.name}: "{operator.vouch(system, type="account")}"
            {account.name}: "{operator.vouch(account, type="account", limits=limits)}"
        }}"""
    seed = nkey(b"\x95\x00", user.key.private_bytes_raw())
    text = (
        f"-----BEGIN NATS USER JWT-----\n{account.vouch(user, type='user', **free)}\n"
        f"------END NATS USER JWT------\n\n-----BEGIN USER NKEY SEED-----\n{seed}\n"
        "------END USER NKEY SEED------\n"
    )
    creds = tmp_path / "user.creds"
    with NatsServer(tmp_path, config=config) as server:
        assert "can't read" in str(await refusal(visit(server.url, nats_creds=creds)))
        for saved in [text.encode(), text.replace("\n", " \r\n").encode("utf-16")]:
            creds.write_bytes(saved)
            assert await visit(server.url, nats_creds=creds)
        for broken in ["", "hello", text[:-60], text.replace(seed, seed[:10] + "A" * 48)]:
            creds.write_text(broken)
            assert (await refusal(visit(server.url, nats_creds=creds))).code == "bad-setting"
        assert (await refusal(visit(server.url))).code == "nats-refused"
