"""A certificate authority for this machine alone, since a phone installs an app only over trusted HTTPS."""

import ipaddress
import ssl
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from assistant.core.disk import replacing

FILE, _LEAF = "authority.pem", "listener.pem"
_AUTHORITY_LIFE, LEAF_LIFE = timedelta(days=20 * 365), timedelta(days=90)
_PEM = serialization.Encoding.PEM


def certificate(home: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate((home / FILE).read_bytes())


def public_pem(home: Path) -> bytes:
    return certificate(home).public_bytes(_PEM)


def fingerprint(home: Path) -> str:
    return certificate(home).fingerprint(hashes.SHA256()).hex(" ").upper()


def hosts(home: Path) -> list[str]:
    """The names and addresses that the authority may vouch for."""
    if not (home / FILE).exists():
        return []
    limits = certificate(home).extensions.get_extension_for_class(x509.NameConstraints).value
    return [str(name.value).partition("/")[0] for name in limits.permitted_subtrees or ()]


def create(home: Path, names: list[str], addresses: list[str]) -> None:
    """Whoever steals its key can pose as these hosts, and as no other site."""
    key = ec.generate_private_key(ec.SECP256R1())
    subject = _name(f"Assistant on {names[0]}"[:64])
    # A kind of name that is not listed would be unlimited, so both kinds always are.
    permitted: list[x509.GeneralName] = [x509.DNSName(name) for name in (*names, "localhost")]
    permitted += [x509.IPAddress(ipaddress.ip_network(each)) for each in (*addresses, "127.0.0.1")]
    usage = x509.KeyUsage(
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=True,
        crl_sign=True,
        encipher_only=False,
        decipher_only=False,
    )
    builder = (
        _builder(subject, subject, key, _AUTHORITY_LIFE)
        .add_extension(x509.BasicConstraints(ca=True, path_length=0), critical=True)
        .add_extension(x509.NameConstraints(permitted, None), critical=True)
        .add_extension(usage, critical=True)
    )
    _save(home / FILE, key, builder.sign(key, hashes.SHA256()))


def renew(home: Path, context: ssl.SSLContext) -> None:
    """Gives the context a new certificate, which its next connections use."""
    signer = serialization.load_pem_private_key((home / FILE).read_bytes(), None)
    assert isinstance(signer, ec.EllipticCurvePrivateKey)
    key = ec.generate_private_key(ec.SECP256R1())
    builder = (
        _builder(_name("Assistant server"), certificate(home).subject, key, LEAF_LIFE)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.SubjectAlternativeName(map(_host, hosts(home))), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
    )
    _save(home / _LEAF, key, builder.sign(signer, hashes.SHA256()))
    context.load_cert_chain(home / _LEAF)


def _host(text: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(text))
    except ValueError:
        return x509.DNSName(text)


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _builder(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, life: timedelta
) -> x509.CertificateBuilder:
    start = datetime.now(UTC) - timedelta(days=1)  # A phone's clock may be behind.
    return x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), start, start + life
    ).add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)


def _save(path: Path, key: ec.EllipticCurvePrivateKey, signed: x509.Certificate) -> None:
    secret = key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with replacing(path) as part:
        part.write_bytes(signed.public_bytes(_PEM) + secret)
