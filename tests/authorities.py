"""A throwaway certificate authority. OpenSSL gives its timestamps and OCSP answers, on loopback."""

import subprocess
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import pkcs12

PEM, DER = serialization.Encoding.PEM, serialization.Encoding.DER
DAY = timedelta(days=1)
TSA_CONFIG = """[tsa]
default_tsa = ours
[ours]
serial = serial
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
"""


def key_usage(*allowed):
    names = "digital_signature content_commitment key_encipherment data_encipherment key_agreement"
    names += " key_cert_sign crl_sign encipher_only decipher_only"
    return x509.KeyUsage(**{name: name in allowed for name in names.split()})


def purposes(*oids):
    return x509.ExtendedKeyUsage([getattr(x509.ExtendedKeyUsageOID, each) for each in oids])


class Authority:
    """Each holder gets FILE.pem, FILE.key and FILE.p12, whose passphrase is "open sesame"."""

    def __init__(self, folder):
        self.folder, self.holders = folder, {}
        self.issue("root", "Root", ca=True, issuer="root")
        self.issue("ca", "Issuer", ca=True, issuer="root")
        self.issue("clock-root", "Clock root", ca=True, issuer="clock-root")
        self.issue("clock", "Clock", purposes("TIME_STAMPING"), issuer="clock-root", kind="rsa")
        self.issue("responder", "Responder", purposes("OCSP_SIGNING"))
        (folder / "tsa.cnf").write_text(TSA_CONFIG)

    def issue(self, file, name, *limits, issuer="ca", ca=False, kind="ec", mentions=None):
        """It `mentions` an address for its CRL, its responder and its issuer."""
        key = (
            ec.generate_private_key(ec.SECP256R1())
            if kind == "ec"
            else rsa.generate_private_key(65537, 2048)
        )
        subject = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
        above_key, above = self.holders.get(issuer, (key, None))
        now = datetime.now(UTC)
        builder = x509.CertificateBuilder(
            above.subject if above else subject,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - 60 * DAY,
            now + 30 * DAY,
        ).add_extension(x509.BasicConstraints(ca=ca, path_length=None), critical=True)
        for limit in (key_usage("key_cert_sign", "crl_sign"),) if ca else limits:
            builder = builder.add_extension(limit, critical=True)
        if mentions:
            uri, methods = (
                x509.UniformResourceIdentifier(mentions),
                x509.AuthorityInformationAccessOID,
            )
            ways = [
                x509.AccessDescription(each, uri) for each in (methods.OCSP, methods.CA_ISSUERS)
            ]
            points = x509.CRLDistributionPoints([x509.DistributionPoint([uri], None, None, None)])
            builder = builder.add_extension(points, critical=False)
            builder = builder.add_extension(x509.AuthorityInformationAccess(ways), critical=False)
        certificate = builder.sign(above_key, hashes.SHA256())
        self.holders[file] = key, certificate
        plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        locked = serialization.BestAvailableEncryption(b"open sesame")
        chain = [above] if above else None
        for suffix, content in (
            ("pem", certificate.public_bytes(PEM)),
            ("der", certificate.public_bytes(DER)),
            ("key", key.private_bytes(PEM, *plain)),
            ("p12", pkcs12.serialize_key_and_certificates(b"k", key, certificate, chain, locked)),
        ):
            (self.folder / f"{file}.{suffix}").write_bytes(content)
        return self.folder / f"{file}.p12"

    def crl(self, revoked=None, days=0, issuer="ca", signed_by=None, extension=None):
        """In DER. It is issued, and revokes a holder, so many `days` from now."""
        date = datetime.now(UTC) + days * DAY
        builder = x509.CertificateRevocationListBuilder(
            self.holders[issuer][1].subject, date, date + 7 * DAY
        )
        if extension:
            builder = builder.add_extension(extension, critical=True)
        if revoked:
            entry = x509.RevokedCertificateBuilder(self.holders[revoked][1].serial_number, date)
            builder = builder.add_revoked_certificate(entry.build())
        return builder.sign(self.holders[signed_by or issuer][0], hashes.SHA256()).public_bytes(DER)

    def openssl(self, command, request=b""):
        (self.folder / "request").write_bytes(request)
        words = ["openssl", *command.split()]
        return subprocess.run(words, cwd=self.folder, capture_output=True, check=True).stdout

    def timestamp(self, request, config="tsa.cnf"):
        return self.openssl(
            f"ts -reply -config {config} -queryfile request -signer clock.pem -inkey clock.key",
            request,
        )

    def ocsp(self, request, holder, revoked=False):
        status, date = ("R", "200101000000Z") if revoked else ("V", "")
        serial = self.holders[holder][1].serial_number
        digits = serial.to_bytes(-(-serial.bit_length() // 8)).hex().upper()
        row = status, "491231000000Z", date, digits, "unknown", "/CN=holder"
        (self.folder / "index").write_text("\t".join(row) + "\n")
        return self.openssl(
            "ocsp -index index -CA ca.pem -rsigner responder.pem -rkey responder.key "
            "-reqin request -respout -",
            request,
        )


@contextmanager
def serving(routes):
    """Yields the server's address, and the paths that were asked for. A route takes the request's
    body. It gives the reply's, or a path to redirect to, or None to hang up."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            asked.append(self.path)
            if self.path not in routes:
                self.send_error(404)
                return
            reply = routes[self.path](self.rfile.read(int(self.headers["Content-Length"] or 0)))
            if isinstance(reply, str):
                self.send_response(307)
                self.send_header("Location", reply)
                self.end_headers()
            elif reply is not None:
                self.send_response(200)
                self.end_headers()
                self.wfile.write(reply)

        do_GET = do_POST = answer

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
            thread.join()
