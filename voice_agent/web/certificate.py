"""A self-signed certificate for the local network: phones give a page the microphone only over HTTPS."""

import datetime
import ipaddress
import socket
from collections.abc import Collection
from pathlib import Path

import ifaddr
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from voice_agent.web.guard import is_loopback, write_secret

_VALID = datetime.timedelta(days=397)  # browsers refuse longer


def lan_names() -> list[str]:
    """This machine's IPv4 addresses, then its names."""
    addresses = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    name = socket.gethostname().lower()
    names = [name, f"{name}.local"] if name.isascii() else []
    return [*(address for address in addresses if not is_loopback(address)), *names]


def self_signed(data: Path, names: Collection[str]) -> Path:
    """One file with the key and the certificate, kept while it holds, so that a phone is warned only once."""
    path, now = data / "lan.pem", datetime.datetime.now(datetime.UTC)
    wanted = [_general_name(name) for name in ("localhost", "127.0.0.1", *names)]
    if path.is_file():
        kept = x509.load_pem_x509_certificate(path.read_bytes())
        covered = kept.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        if set(wanted) <= set(covered) and kept.not_valid_after_utc > now + datetime.timedelta(days=30):
            return path
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "voice-agent")])
    since = now - datetime.timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), since, since + _VALID)
        .add_extension(x509.SubjectAlternativeName(wanted), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    write_secret(path, private + certificate.public_bytes(pem))
    return path


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
